"""How likely each word is to start where it was placed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from timbrel.arrays import Floats
from timbrel.lyrics.evidence import Evidence
from timbrel.lyrics.graph import Gap
from timbrel.lyrics.placing import Placed, Spot

# A fit is the mean score a frame of a word's phones. Words that are not sung there fit about as the background: 0.
LINE_SHARE, LINE_SLOPE = 0.7, 16.0  # a short word says little alone, so most of the verdict is its line's
WORST_OWN_FIT, OWN_SLOPE = -0.3, 7.0
UNEXPLAINED_FRAMES = 12  # of singing between two words of a line, which halve the second one's confidence


def word_confidences(evidence: Evidence, placed: Sequence[Placed]) -> Floats:
    return np.concatenate([_of_phrase(evidence, one) for one in placed])


def _of_phrase(evidence: Evidence, one: Placed) -> Floats:
    confidences = np.zeros(len(one.spots))
    found = [spot for spot in one.spots if spot.edges]
    if one.heard:
        fits = np.array([_fit(evidence, spot) for spot in found])
        line = np.average(fits, weights=[len(spot.columns) for spot in found])
        unexplained = [
            evidence.voice[before.edges[-1] : spot.edges[0]].sum() * (spot.slot.gap is Gap.WORD)
            for before, spot in pairwise(found)
        ]
        confidences[[bool(spot.edges) for spot in one.spots]] = (
            _logistic(LINE_SLOPE * (LINE_SHARE * line + (1 - LINE_SHARE) * fits))
            * _logistic(OWN_SLOPE * (fits - WORST_OWN_FIT))
            / (1 + (np.array([0, *unexplained]) / UNEXPLAINED_FRAMES) ** 2)
        )
    return confidences


def _fit(evidence: Evidence, spot: Spot) -> float:
    phones = zip(spot.columns, pairwise(spot.edges), strict=True)
    return float(np.mean([evidence.scores[column, start:end].mean() for column, (start, end) in phones]))


def _logistic(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(values / 2)
