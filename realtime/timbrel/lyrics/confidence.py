"""How likely each word is to start where it was placed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from timbrel.arrays import Floats
from timbrel.lyrics.evidence import SILENCE, Evidence
from timbrel.lyrics.placing import Placed


def word_confidences(evidence: Evidence, placed: Sequence[Placed]) -> Floats:
    best = evidence.logs[: SILENCE + 1].max(axis=0)
    fits = [
        np.mean([(evidence.logs[c, a:b] - best[a:b]).mean() for c, (a, b) in zip(spot.columns, pairwise(spot.edges))])
        if spot.edges and one.heard
        else -9.0
        for one in placed
        for spot in one.spots
    ]
    return 1 / (1 + np.exp(-2.5 * (np.array(fits) + 1.8)))
