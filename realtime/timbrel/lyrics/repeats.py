"""What follows from words that are sung more than once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE, Evidence
from timbrel.lyrics.passages import passage
from timbrel.lyrics.placing import Placed, gain, placed_by
from timbrel.lyrics.search import Search

SAME_LINE = 0.6  # a take that gains this share of the best take's score is the same words
CLEAR_GAIN = 0.5  # below this score a phone, a take says too little to be compared
SHORTEST_TAKE = 0.6  # of the best take's length

MOST_PARTNERS = 4  # later takes that each line is compared with
SAME_RHYTHM_FRAMES = 4
LEAST_IN_STEP, LEAST_SHARE_IN_STEP = 3, 0.4  # words of two takes that must keep one distance
EDGE_FRAMES = 5
POOLED_WEIGHT = 0.7  # n takes count as n ** (1 - this): they share their singer and their band, so also some errors


def pool_takes(ratios: Floats, placed: Sequence[Placed]) -> Floats | None:
    """The ratios, with the takes of repeated lines laid over each other; None if no lines share their rhythm.

    What hides a word in one chorus is seldom there in the next.
    """
    echoes = list(_echoes(placed))
    if not echoes:
        return None
    logs = np.log(ratios / (ratios[:, SILENCE] + ratios[:, ANY_VOICE])[:, None])
    pooled, takes = logs.copy(), np.ones((len(logs), 1), np.float32)
    for start, end, lag in echoes:
        first = slice(max(start - EDGE_FRAMES, 0), min(end + EDGE_FRAMES, len(logs) - lag))
        second = slice(first.start + lag, first.stop + lag)
        for target, source in ((first, second), (second, first)):
            pooled[target] += logs[source]
            takes[target] += 1
    pooled /= takes**POOLED_WEIGHT
    return np.exp(pooled, out=pooled)


def _echoes(placed: Sequence[Placed]) -> Iterator[tuple[int, int, int]]:
    """Spans of frames whose words come again in the same rhythm, and how many frames later."""
    takes = defaultdict(list)
    for number, one in enumerate(placed):
        takes[tuple(slot.pronunciations for slot in one.phrase.slots)].append(number)
    pairs = {
        (first, second)
        for numbers in takes.values()
        for at, first in enumerate(numbers, 1)
        for second in numbers[at : at + MOST_PARTNERS]
    }
    for first, second in sorted(pairs):
        if (first - 1, second - 1) not in pairs:
            run = takewhile(pairs.__contains__, zip(count(first), count(second)))
            words = [
                (number, one.edges[0], one.edges[-1], other.edges[0], other.edges[-1])
                for number, partner in run
                for one, other in zip(placed[number].spots, placed[partner].spots, strict=True)
                if one.edges and other.edges
            ]
            yield from _in_step(np.array(words))


def _in_step(words: Ints) -> Iterator[tuple[int, int, int]]:
    """`words` has a row for each word of a repeated passage: its phrase, and its start and end in both takes."""
    while len(words) >= LEAST_IN_STEP:
        phrases, starts, ends, later_starts, later_ends = words.T
        lags = later_starts - starts
        ordered = np.sort(lags)
        support = ordered.searchsorted(lags + SAME_RHYTHM_FRAMES + 1) - ordered.searchsorted(lags - SAME_RHYTHM_FRAMES)
        agreeing = abs(lags - lags[support.argmax()]) <= SAME_RHYTHM_FRAMES
        if agreeing.sum() < max(LEAST_IN_STEP, LEAST_SHARE_IN_STEP * len(words)):
            return
        lag = int(np.sort(lags[agreeing])[agreeing.sum() // 2])
        start = min(max(starts[0], later_starts[0] - lag), starts[agreeing][0])
        end = max(min(ends[-1], later_ends[-1] - lag), ends[agreeing][-1])
        yield int(start), int(end), lag
        words = words[(phrases < phrases[agreeing][0]) | (phrases > phrases[agreeing][-1])]


def prefer_first_takes(evidence: Evidence, search: Search, placed: Sequence[Placed]) -> list[Placed]:
    """Where lines are written once and sung twice, the best path takes the clearer of each. Readers want the first."""
    result = []
    free = 0
    for one in placed:
        while (span := one.span) and not one.phrase.guide:
            if evidence.voice[free : span[0]].sum() < SHORTEST_TAKE * evidence.voice[span[0] : span[1]].sum():
                break
            earlier = placed_by(
                one.phrase, search.best_routes([replace(passage(one.phrase), skip=0)], free, span[0])[0]
            )
            if gain(evidence, earlier) < max(
                SAME_LINE * gain(evidence, one), CLEAR_GAIN * sum(len(spot.columns) for spot in one.spots)
            ):
                break
            one = earlier
        result.append(one)
        free = span[1] if span else free
    return result
