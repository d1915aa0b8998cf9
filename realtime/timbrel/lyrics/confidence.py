"""How likely each word is to start where it was placed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from timbrel.arrays import Floats
from timbrel.lyrics.evidence import Evidence
from timbrel.lyrics.placing import Placed


def word_confidences(evidence: Evidence, placed: Sequence[Placed]) -> Floats:
    best = evidence.best
    fits = [
        np.mean([(evidence.scores[c, a:b] - best[a:b]).mean() for c, (a, b) in zip(spot.columns, pairwise(spot.edges))])
        if spot.edges and one.heard
        else -9.0
        for one in placed
        for spot in one.spots
    ]
    return 1 / (1 + np.exp(-2.5 * (np.array(fits) / 0.4 + 1.8)))
