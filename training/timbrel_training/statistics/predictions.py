"""Compare classifiers and feature sets by their predictions for one test set."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from timbrel.arrays import Floats, Ints
from timbrel_training.statistics.resamples import LEVEL

Hits = NDArray[np.bool_]  # whether each test item was predicted rightly
EXACT_BELOW = 25
PSEUDO_WINS = 0.01  # keeps the worth of a classifier that always loses above zero


def mcnemar(first: Hits, second: Hits) -> float:
    """The p-value for equal accuracy: exact on few disagreements, else chi-squared with continuity correction."""
    b, c = np.count_nonzero(first & ~second), np.count_nonzero(second & ~first)
    if b + c < EXACT_BELOW:
        return min(1.0, float(2 * stats.binom.cdf(min(b, c), b + c, 0.5)))
    return float(stats.chi2.sf((abs(b - c) - 1) ** 2 / (b + c), 1))


def mcnemar_table(hits: Sequence[Hits]) -> Floats:
    return np.array([[mcnemar(first, second) for second in hits] for first in hits])


def wins(accuracies: Floats, p_values: Floats) -> Floats:
    """`[a, b]` is 1 if a is significantly better than b, 0 if it is worse, and a half for a tie."""
    outcome = 0.5 + 0.5 * np.sign(accuracies[:, None] - accuracies) * (p_values < LEVEL)
    return outcome * (1 - np.eye(len(outcome)))


def bradley_terry(won: Floats) -> Floats:
    """Worths that sum to 1, such that a beats b with chance `worth[a] / (worth[a] + worth[b])`."""
    won = won + PSEUDO_WINS * (1 - np.eye(len(won)))
    worth = np.full(len(won), 1 / len(won))
    for _ in range(100_000):
        previous, worth = worth, won.sum(axis=1) / ((won + won.T) / (worth + worth[:, None])).sum(axis=1)
        worth /= worth.sum()
        if np.abs(worth - previous).max() < 1e-10:
            break
    return worth


def cluster(predictions: Sequence[Ints]) -> tuple[Floats, Floats]:
    """The share of items that each two predictors label differently, and scipy's average linkage of those shares."""
    shares = pdist(np.array(predictions), "hamming")
    return squareform(shares), linkage(shares, method="average")
