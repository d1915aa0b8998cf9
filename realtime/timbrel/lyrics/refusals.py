"""Telling when lyrics are not sung in a recording at all, so that no times are made up."""

from collections.abc import Sequence
from dataclasses import replace

from timbrel.errors import TimbrelError
from timbrel.lyrics.durations import STEP
from timbrel.lyrics.evidence import Evidence
from timbrel.lyrics.graph import Phrase
from timbrel.lyrics.passages import passage
from timbrel.lyrics.placing import Placed, gain
from timbrel.lyrics.search import Search

FASTEST_PHONE = 0.03  # seconds; the fastest rap takes about twice as long

# Scores for each phone that was heard.
PLAINLY_SUNG = 1.0  # over the background
LEAD_OF_ANY_WORDS, LEAD_BY_CHANCE, SURE_LEAD = 0.08, 3.0, 0.3  # over the same lyrics backwards
FEWEST_KINDS = 5  # a line with fewer kinds of phone, such as "na na na", is much the same backwards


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
    """Any words fit somewhere, and the right ones fit a murky song badly. But only those fit better than backwards."""
    heard = [one for one in placed if one.heard]
    if heard:
        phones = [[column for spot in one.spots for column in spot.columns] for one in heard]
        telling = sum(len(columns) for columns in phones if len(set(columns)) >= FEWEST_KINDS)
        if not telling or sum(gain(evidence, one) for one in heard) >= PLAINLY_SUNG * sum(map(len, phones)):
            return
        lead = search.best_score([passage(one.phrase) for one in placed])
        lead -= search.best_score([passage(_backwards(one.phrase)) for one in placed])
        if lead / telling >= min(LEAD_OF_ANY_WORDS + LEAD_BY_CHANCE / telling**0.5, SURE_LEAD):
            return
    raise TimbrelError(
        "these lyrics were not heard in the audio: they may be another song's, or it may have no singing"
    )


def _backwards(phrase: Phrase) -> Phrase:
    slots = (
        replace(slot, gap=facing.gap, pronunciations=tuple(columns[::-1] for columns in slot.pronunciations))
        for slot, facing in zip(phrase.slots[::-1], phrase.slots, strict=True)
    )
    return replace(phrase, slots=tuple(slots))
