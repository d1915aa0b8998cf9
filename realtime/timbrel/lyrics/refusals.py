"""Telling when lyrics are not sung in a recording at all, so that no times are made up."""

from collections.abc import Sequence

from timbrel.errors import TimbrelError
from timbrel.lyrics.durations import STEP
from timbrel.lyrics.evidence import Evidence
from timbrel.lyrics.graph import Phrase
from timbrel.lyrics.placing import Placed
from timbrel.lyrics.search import Search

FASTEST_PHONE = 0.03  # seconds; the fastest rap takes about twice as long


def check_length(phrases: Sequence[Phrase], duration: float) -> None:
    slots = [slot for phrase in phrases if not phrase.repeat for slot in phrase.slots]
    if sum(len(slot.pronunciations[0]) for slot in slots) * FASTEST_PHONE > duration:
        raise TimbrelError(
            f"the lyrics are too long for the audio: {len(slots):,} words cannot be sung in {duration:.1f} s"
        )


def check_singing(evidence: Evidence) -> None:
    if (evidence.voice > 0.5).sum() * STEP < 0.1:
        raise TimbrelError("no singing was heard in the audio: it seems to be silent or instrumental")


def check_match(evidence: Evidence, search: Search, placed: Sequence[Placed]) -> None:
    if not any(one.heard for one in placed):
        raise TimbrelError("these lyrics were not heard in the audio: they may be another song's")
