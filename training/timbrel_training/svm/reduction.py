"""A reduced-set refit: few vectors, free to move, do the work of an SVM's many, and learn from rows past its reach.

An SVM's cost grows with the square of its rows, and on sung phones nearly every row becomes a support vector.
"""

import numpy as np
from scipy.special import softmax

from timbrel.arrays import Floats, Ints
from timbrel_training.progress import track
from timbrel_training.svm.expansion import KernelExpansion, kernel_values, to_half_precision
from timbrel_training.svm.projection import Projection

BATCH = 256
FIT_ROWS = 10_000
# Adam's rates for the projection, its offset, the vectors, the weights and the class offsets.
RATES = (2e-3, 3e-3, 2e-2, 1e-1, 1e-2)
RIDGE = 5e-5


def reduce_expansion(
    full: KernelExpansion, rows: Floats, classes: Ints, *, vectors: int, steps: int, rng: np.random.Generator
) -> KernelExpansion:
    """Match the SVM by least squares on some of its vectors, then lower the log loss on all the rows."""
    sample = rows[rng.permutation(len(rows))[:FIT_ROWS]]
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-6)
    root = np.float32(np.sqrt(full.gamma))  # in these units, gamma is 1
    kept = root * full.vectors[rng.permutation(len(full.vectors))[:vectors]].astype(np.float32)
    kernel = kernel_values(root * full.projection(sample), kept, 1).astype(float)
    logits = full.logits(sample)
    centred = kernel - kernel.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + RIDGE * len(sample) * np.eye(len(kept)), centred.T @ logits)
    starts = (
        root * full.projection.matrix * spread[:, None],
        root * full.projection(mean),
        kept,
        weights,
        (logits - kernel @ weights).mean(axis=0),
    )
    parameters = [np.array(start, np.float32) for start in starts]
    firsts, seconds = ([np.zeros_like(values) for values in parameters] for _ in range(2))
    targets = np.searchsorted(full.classes, classes)
    for step in track(range(1, steps + 1), f"Refitting on {len(kept)} vectors", steps):
        batch = rng.integers(len(rows), size=BATCH)
        gradients = log_loss_gradients(parameters, (rows[batch] - mean) / spread, targets[batch])
        pace = min(20 * step / steps, 1) * (1 - step / steps) * (1 - 0.99**step) ** 0.5
        for values, gradient, first, second, rate in zip(parameters, gradients, firsts, seconds, RATES, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient - second)
            values -= rate * pace * first / np.sqrt(second + 1e-14)
    matrix, offset, kept, weights, offsets = parameters
    projection = Projection(matrix / spread[:, None], offset - mean / spread @ matrix)
    return KernelExpansion(projection, to_half_precision(kept), 1.0, weights, offsets, full.classes)


def log_loss_gradients(parameters: list[Floats], rows: Floats, targets: Ints) -> list[Floats]:
    matrix, offset, vectors, weights, offsets = parameters
    points = rows @ matrix + offset
    kernel = kernel_values(points, vectors, 1)
    errors = softmax(kernel @ weights + offsets, axis=1)
    errors[np.arange(len(rows)), targets] -= 1
    errors /= len(rows)
    pulls = errors @ weights.T
    pulls *= kernel
    on_points = 2 * (pulls @ vectors - pulls.sum(axis=1)[:, None] * points)
    on_vectors = 2 * (pulls.T @ points - pulls.sum(axis=0)[:, None] * vectors)
    return [rows.T @ on_points, on_points.sum(axis=0), on_vectors, kernel.T @ errors, errors.sum(axis=0)]
