"""Tune and apply SVMs on a precomputed matrix of squared distances (RBF) or inner products (polynomial)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import minimize

from timbrel.arrays import Floats, Ints
from timbrel_training.learners import smo
from timbrel_training.learners.resampling import Fold

FINAL_TOLERANCE = 1e-3  # libsvm's default
TUNING_TOLERANCE = 3e-2  # decisions are then within about 1% of the margin, which hardly moves a count of errors
LOWEST_RUNG = 2.0**-4  # a polynomial kernel's cost that the solver reaches from nothing
LOG2_BOUND = 15
SIMPLEX_STEP = 2  # the error is piecewise constant, so a small simplex would stall at once
MAX_EVALUATIONS = 40


@dataclass(frozen=True)
class Kernel:
    """`exp(-gamma * squared distance)` or, with a degree, `(1 + inner product) ** degree`."""

    gamma: float = 0.0
    degree: int = 0


class SvmFold:
    """One training and test set, fitted again and again with other settings, each fit starting from the last."""

    def __init__(self, base: Floats, labels: Ints, fold: Fold) -> None:
        train, test = fold
        train = train[np.argsort(labels[train], kind="stable")]
        self.classes, counts = np.unique(labels[train], return_counts=True)
        self._starts = np.concatenate([[0], np.cumsum(counts)])
        self._base = np.asarray(base, np.float32).take(train, axis=0).take(np.concatenate([train, test]), axis=1)
        self._rows = np.empty_like(self._base)
        self._made = np.zeros(len(train), np.int8)
        self._dual = np.zeros((len(counts), len(train)))
        largest_pair = np.sort(counts)[-2:].sum()
        self._scratch = np.empty(largest_pair * (largest_pair + smo.LANES), np.float32)
        self._kernel, self._cost, self._tolerance, self._largest = Kernel(), 1.0, 0.0, np.inf
        self._decisions: Floats = np.empty(0)

    def decisions(self, kernel: Kernel, cost: float, tolerance: float = FINAL_TOLERANCE) -> Floats:
        """`(pairs, tests)`, positive where a pair's first class wins."""
        if kernel.degree and cost > LOWEST_RUNG and (kernel != self._kernel or cost > 2 * self._cost):
            # Its steps are tiny beside a high cost, so the solver would give up far from the solution.
            self.decisions(kernel, cost / 2, TUNING_TOLERANCE)
        if (kernel, tolerance) == (self._kernel, self._tolerance) and self._largest < 0.999 * min(cost, self._cost):
            return self._decisions  # the cost constrained nothing, and still does not
        if kernel != self._kernel:
            self._made[:] = 0
        if kernel.degree != self._kernel.degree or cost < self._cost / 64:
            self._dual[:] = 0  # too far away to be a good start
        old_cost, self._cost, self._kernel = self._cost, float(cost), kernel
        diagonal = (1 + self._base.diagonal()) ** kernel.degree
        rows = smo.KernelCache(
            self._base, float(kernel.gamma), kernel.degree, diagonal, self._rows, self._made, self._scratch
        )
        self._decisions = smo.solve(rows, self._starts, self._dual, old_cost, self._cost, tolerance)
        self._tolerance, self._largest = tolerance, max(self._dual.max(), -self._dual.min())
        return self._decisions

    def predict(self, kernel: Kernel, cost: float, tolerance: float = FINAL_TOLERANCE) -> Ints:
        return self.classes[smo.vote(self.decisions(kernel, cost, tolerance), len(self.classes))]


def squared_distances(rows: Floats) -> Floats:
    rows = np.asarray(rows, np.float32)
    distances = rows @ rows.T
    norms = distances.diagonal().copy()
    distances *= -2
    distances += norms
    distances += norms[:, None]
    return np.maximum(distances, 0, out=distances)


def sigest(distances: Floats, rng: np.random.Generator) -> float:
    """kernlab's guess at gamma: the mean of the inverse 0.1 and 0.9 quantiles of sampled squared distances."""
    first, second = rng.integers(len(distances), size=(2, max(len(distances) // 2, 20)))
    sample = distances[first, second]
    sample = sample[sample > 0]
    return float(np.mean(1 / np.quantile(sample, [0.1, 0.9]))) if len(sample) else 1.0


def nelder_mead(error: Callable[[float, float], float], gamma: float) -> tuple[float, float, float]:
    """Minimise `error(cost, gamma)` over the logarithms of both, from cost 1. Returns cost, gamma and the error."""
    start = np.array([0, np.clip(np.log2(gamma), -LOG2_BOUND, LOG2_BOUND - SIMPLEX_STEP)])
    remembered = cache(error)
    best = minimize(
        lambda point: remembered(*(2.0**point)),
        start,
        method="Nelder-Mead",
        bounds=[(-LOG2_BOUND, LOG2_BOUND)] * 2,
        # Like R's optim, which the paper used, stop once the whole simplex has one error.
        options={
            "initial_simplex": start + SIMPLEX_STEP * np.array([[0, 0], [1, 0], [0, 1]]),
            "maxfev": MAX_EVALUATIONS,
            "fatol": 0,
            "xatol": SIMPLEX_STEP / 2,
        },
    )
    return float(2 ** best.x[0]), float(2 ** best.x[1]), float(best.fun)


def tune_rbf(
    distances: Floats, labels: Ints, folds: Sequence[Fold], rng: np.random.Generator
) -> tuple[float, float, float]:
    """The cost and gamma that Nelder-Mead finds from the sigest start, and their error over `folds`."""
    machines = [(SvmFold(distances, labels, fold), labels[fold[1]]) for fold in folds]
    tests = sum(len(truth) for _, truth in machines)

    def error(cost: float, gamma: float) -> float:
        wrong = (machine.predict(Kernel(gamma), cost, TUNING_TOLERANCE) != truth for machine, truth in machines)
        return sum(map(np.count_nonzero, wrong)) / tests

    return nelder_mead(error, sigest(distances, rng))


def grid_predictions(base: Floats, labels: Ints, fold: Fold, grid: Sequence[tuple[Kernel, float]]) -> list[Ints]:
    """The fold's predictions for each kernel and cost. It is fastest with the costs rising within each kernel."""
    machine = SvmFold(base, labels, fold)
    tolerance = TUNING_TOLERANCE if len(grid) > 1 else FINAL_TOLERANCE
    return [machine.predict(kernel, cost, tolerance) for kernel, cost in grid]
