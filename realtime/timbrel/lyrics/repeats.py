"""What follows from words that are sung more than once."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from timbrel.lyrics.evidence import Evidence
from timbrel.lyrics.passages import passage
from timbrel.lyrics.placing import Placed, placed_by
from timbrel.lyrics.search import Search

SAME_LINE = 0.65  # a take that gains this share of the best take's score is the same words
CLEAR_GAIN = 8.0  # below this score, a take says too little to be compared
SHORTEST_TAKE = 0.6  # of the best take's length


def gain(evidence: Evidence, one: Placed) -> float:
    return sum(
        float(evidence.scores[column, start:end].sum())
        for spot in one.spots
        for column, (start, end) in zip(spot.columns, pairwise(spot.edges), strict=False)
    )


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
            if gain(evidence, earlier) < max(SAME_LINE * gain(evidence, one), CLEAR_GAIN):
                break
            one = earlier
        result.append(one)
        free = span[1] if span else free
    return result
