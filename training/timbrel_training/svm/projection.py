"""The linear map that comes before the kernel."""

from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from timbrel.arrays import Floats, Ints

BLOCK = 2048  # rows at a time, so that memory follows the block
FOREST_ROWS = 8000


class Projection(NamedTuple):
    matrix: Floats
    offset: Floats

    def __call__(self, rows: Floats) -> Floats:
        return rows @ self.matrix + self.offset


def covariance(rows: Floats, mean: Floats) -> Floats:
    blocks = (rows[start : start + BLOCK] - mean.astype(np.float32) for start in range(0, len(rows), BLOCK))
    return sum((block.T @ block for block in blocks), np.zeros((len(mean), len(mean)))) / len(rows)


def discriminant_projection(rows: Floats, kinds: Ints, axes: int) -> Projection:
    """Linear discriminant analysis: the axes along which the kinds of row differ most, for their own spread."""
    mean, spread, total = _standardised(rows)
    within = total.copy()
    for kind in np.unique(kinds):
        centre = (rows[kinds == kind].mean(axis=0, dtype=np.float64) - mean) / spread
        within -= np.mean(kinds == kind) * np.outer(centre, centre)
    values, vectors = np.linalg.eigh(within)
    shrinkage = 0.005 + 10 * len(mean) / len(rows)
    return _principal(mean, spread, total, vectors / np.sqrt(np.abs(values) + shrinkage), axes)


def relevance_projection(rows: Floats, classes: Ints, axes: int) -> Projection:
    """Each standardised feature, weighted by its worth to a forest. A kernel alone heeds the idle ones as much."""
    stride = -(-len(rows) // FOREST_ROWS)
    forest = ExtraTreesClassifier(60, min_samples_leaf=3, random_state=0).fit(rows[::stride], classes[::stride])
    weights = (forest.feature_importances_ + 1e-6) ** 0.7
    return _principal(*_standardised(rows), np.diag(weights / weights.max()), axes)


def _standardised(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the standard deviation and the correlations."""
    mean = rows.mean(axis=0, dtype=np.float64)
    total = covariance(rows, mean)
    spread = np.sqrt(total.diagonal())
    spread[spread < 1e-6 * np.abs(mean) + 1e-12] = np.inf  # a constant says nothing
    return mean, spread, total / np.outer(spread, spread)


def _principal(mean: Floats, spread: Floats, total: Floats, weighting: Floats, axes: int) -> Projection:
    kept = np.linalg.eigh(weighting.T @ total @ weighting)[1][:, ::-1][:, :axes]
    matrix = weighting @ kept / spread[:, None]
    return Projection(matrix.astype(np.float32), (-mean @ matrix).astype(np.float32))
