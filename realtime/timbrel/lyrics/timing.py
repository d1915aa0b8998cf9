"""From posteriors and lyrics to an alignment. Needs numpy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Integral, Real

import numpy as np

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.labels import PHONE_LABELS
from timbrel.lyrics.alignment import Alignment
from timbrel.lyrics.assembly import assemble
from timbrel.lyrics.confidence import word_confidences
from timbrel.lyrics.durations import STEP
from timbrel.lyrics.evidence import Evidence, Likelihoods
from timbrel.lyrics.graph import Phrase, build_graph
from timbrel.lyrics.placing import Placed, fill_skipped, new_search, place, place_around_pins
from timbrel.lyrics.refusals import check_length, check_match, check_singing
from timbrel.lyrics.repeats import pool_takes, prefer_first_takes
from timbrel.lyrics.search import Search
from timbrel.lyrics.text import Lyrics

USUAL_STAMP_LEAD = (-0.3, 1.0)  # seconds from a stamp to its first word, in a file made for this recording


def align_posteriors(
    posteriors: Floats,
    priors: Sequence[float],
    lyrics: Lyrics,
    *,
    labels: Sequence[str] = PHONE_LABELS,
    step: float = STEP,
    pins: Mapping[int, float] | None = None,
    check: bool = True,
    duration: float | None = None,
) -> Alignment:
    """Time `lyrics` to `posteriors`, `(frames, labels)`, whose row i is the time from i * step to (i + 1) * step.

    `pins` maps places in the result's `words` to the seconds at which they must start. With `check`, audio in
    which these lyrics are not sung is refused. No time passes `duration`.
    """
    ratios = Likelihoods(priors, labels=labels, step=step)(posteriors)
    return align_ratios(ratios, lyrics, pins=pins, check=check, duration=duration)


def align_ratios(
    ratios: Floats,
    lyrics: Lyrics,
    *,
    pins: Mapping[int, float] | None = None,
    check: bool = True,
    partial: bool = False,
    duration: float | None = None,
    offset: float = 0.0,
) -> Alignment:
    """The same from likelihood ratios that start at `offset` seconds.

    Of a `partial` song any lines may be unsung, and the words that it never reached come after its end.
    """
    phrases = [replace(phrase, optional=partial) for phrase in build_graph(lyrics)]
    duration = len(ratios) * STEP if duration is None else duration
    if not partial:
        check_length(phrases, duration)
    evidence = Evidence(ratios)
    pins = pins or {}
    if check and not pins:
        check_singing(evidence)

    search = new_search(evidence)
    phrases = _with_fitted_guides(search, phrases)
    placed = place(search, phrases)
    if check and not pins:
        check_match(evidence, search, placed)
    if (pooled := pool_takes(ratios, placed)) is not None:
        evidence = Evidence(pooled)
        search = new_search(evidence)
        placed = place(search, phrases)
    placed = prefer_first_takes(evidence, search, placed)
    sung = {one.phrase.turn for one in placed if one.heard or not one.phrase.repeat}
    placed = [one for one in placed if one.phrase.turn in sung]
    if pins:
        _check_pins(pins, placed, duration)
        frames = {index: min(round(time / STEP), evidence.frames) for index, time in pins.items()}
        placed = place_around_pins(search, [one.phrase for one in placed], frames, evidence.frames)
    else:
        placed = fill_skipped(search, placed, 0, evidence.frames)
    if partial:
        duration += sum(len(spot.columns) for one in placed if not one.span for spot in one.spots) * STEP
    confidences = word_confidences(evidence, placed)
    confidences[list(pins)] = 1
    return assemble(lyrics, placed, confidences, duration=duration, pins=pins, offset=offset)


def _with_fitted_guides(search: Search, phrases: list[Phrase]) -> list[Phrase]:
    """Stamps made for another edition of the song are all off by the same time: move them by it."""
    if not any(phrase.guide for phrase in phrases):
        return phrases
    free = place(search, [replace(phrase, guide=None) for phrase in phrases])
    leads = np.array(
        [
            one.span[0] * STEP - phrase.guide[0]
            for phrase, one in zip(phrases, free, strict=True)
            if phrase.guide and one.span and phrase.opens_line
        ]
    )
    if len(leads) < 3:
        return phrases
    shift = float(np.median(leads))
    if USUAL_STAMP_LEAD[0] <= shift <= USUAL_STAMP_LEAD[1] or np.mean(abs(leads - shift) < 0.5) < 0.6:
        return phrases
    return [
        replace(phrase, guide=phrase.guide and (max(phrase.guide[0] + shift, 0), phrase.guide[1] + shift))
        for phrase in phrases
    ]


def _check_pins(pins: Mapping[int, float], placed: Sequence[Placed], duration: float) -> None:
    count = sum(len(one.spots) for one in placed)
    for index, time in pins.items():
        if not isinstance(index, Integral) or not 0 <= index < count:
            raise TimbrelError(f"cannot pin word {index!r:.20}: the words are numbered 0 to {count - 1}")
        if not isinstance(time, Real) or not 0 <= time < duration:
            raise TimbrelError(f"cannot pin word {index} at {time!r:.20} s: the audio lasts {duration:.1f} s")
    for earlier, later in pairwise(sorted(pins)):
        if pins[later] <= pins[earlier]:
            raise TimbrelError(f"cannot pin word {later} at or before word {earlier}: words keep their order")
