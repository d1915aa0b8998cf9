"""What an RBF SVM comes to once it is calibrated: a weighted sum of kernels for each class."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax
from sklearn.metrics.pairwise import rbf_kernel

from timbrel.arrays import Floats, Ints
from timbrel_training.svm.projection import BLOCK, Projection

NEVER = -1e4


def to_half_precision(values: Floats) -> Floats:
    """Values that float16 holds exactly. Support vectors are stored so, at half the size and with no difference."""
    return values.astype(np.float16).astype(np.float32)


def kernel_values(points: Floats, vectors: Floats, gamma: float) -> Floats:
    kernel = points @ (2 * gamma * vectors.T)
    kernel -= gamma * np.vecdot(vectors, vectors)
    kernel -= gamma * np.vecdot(points, points)[:, None]
    return np.exp(kernel, out=kernel)


@dataclass(eq=False)
class KernelExpansion:
    """`exp(-gamma * |projection(row) - vectors|²) @ weights + offsets`."""

    projection: Projection
    vectors: Floats
    gamma: float
    weights: Floats
    offsets: Floats
    classes: Ints

    def logits(self, rows: Floats) -> Floats:
        vectors, weights = self.vectors.astype(np.float32), self.weights.astype(np.float32)
        logits = np.empty((len(rows), weights.shape[1]), np.float32)
        for start in range(0, len(rows), BLOCK):
            kernel = kernel_values(self.projection(rows[start : start + BLOCK]), vectors, self.gamma)
            logits[start : start + BLOCK] = kernel @ weights + self.offsets
        return logits

    def widened(self, count: int) -> KernelExpansion:
        """With an output for each of `count` classes. One that was not learnt has no probability."""
        weights, offsets = np.zeros((len(self.weights), count)), np.full(count, NEVER)
        weights[:, self.classes], offsets[self.classes] = self.weights, self.offsets
        return replace(self, weights=weights, offsets=offsets, classes=np.arange(count))

    def predict_proba(self, rows: Floats) -> Floats:
        """By scikit-learn's kernel, in float64: a reference for the exported graph."""
        kernel = rbf_kernel(self.projection(rows).astype(float), self.vectors.astype(float), gamma=self.gamma)
        return softmax(kernel @ self.weights + self.offsets, axis=1)
