"""The logistic group lasso (Meier, van de Geer and Bühlmann, 2008), for two classes or many."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from timbrel.arrays import Floats, Ints

RANK_TOLERANCE = 1e-10  # of a group's largest eigenvalue


def _probabilities(scores: Floats) -> Floats:
    """From `(outputs, rows)`; two classes have one output."""
    return expit(scores) if len(scores) == 1 else softmax(scores, axis=0)


class _Problem:
    """The design with its groups contiguous and the intercept last, and the solver. Weights are `(outputs, width)`."""

    def __init__(self, X: Floats, labels: Ints, groups: Ints, orthonormalize: bool, tolerance: float) -> None:
        self.mean = X.mean(axis=0)
        centred = X - self.mean
        self.members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
        self.bases = [_whitening(centred[:, m]) if orthonormalize else np.eye(len(m)) for m in self.members]
        blocks = [(centred[:, members] @ basis).T for members, basis in zip(self.members, self.bases, strict=True)]
        self.design = np.concatenate([*blocks, np.ones((1, len(X)))])
        # The passes over the design are bound by memory, so float32 halves them; its noise is near 1e-8.
        self.coarse = self.design.astype(np.float32)
        self.sizes = np.array([*map(len, blocks), 1])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.penalties = np.append(np.sqrt(self.sizes[:-1]) if orthonormalize else np.ones(len(blocks)), 0)
        targets = np.eye(labels.max() + 1)[labels].T
        self.targets = targets[1:] if len(targets) == 2 else targets
        self.tolerance = tolerance
        self.null = np.zeros((len(self.targets), len(self.design)))
        shares = np.log(targets.mean(axis=1))
        self.null[:, -1] = shares[1] - shares[0] if len(targets) == 2 else shares - shares.mean()
        self.alpha_max = max(float((self.norms(self.gradient(self.null))[:-1] / self.penalties[:-1]).max()), 1e-12)
        self._step = 1.0

    def norms(self, weights: Floats) -> Floats:
        return np.sqrt(np.add.reduceat(np.einsum("kf,kf->f", weights, weights), self.starts))

    def gradient(self, weights: Floats, design: Floats | None = None) -> Floats:
        design = self.design if design is None else design
        residuals = _probabilities(weights.astype(design.dtype) @ design) - self.targets
        return (residuals.astype(design.dtype) @ design.T).astype(float) / design.shape[1]

    def violation(self, weights: Floats, gradient: Floats, alpha: float) -> float:
        """The worst breach of the KKT conditions, as a share of the group's penalty."""
        norms, limits = self.norms(weights), alpha * self.penalties
        pull = np.repeat(limits / np.maximum(norms, 1e-300), self.sizes) * weights
        breach = self.norms(gradient + pull) - np.where(norms > 0, 0, limits)
        return float((breach / (alpha * np.maximum(self.penalties, 1))).max())

    def solve(self, weights: Floats, alpha: float, max_iter: int) -> tuple[Floats, int]:
        """Accelerated proximal gradient steps, whose length follows the curvature between the last two points."""
        design = self.coarse if alpha * self.tolerance > 3e-8 else self.design
        point, momentum = weights, 1.0
        gradient = self.gradient(point, design)
        for iteration in range(1, max_iter + 1):
            moved = point - self._step * gradient
            shrink = 1 - self._step * alpha * self.penalties / np.maximum(self.norms(moved), 1e-300)
            moved *= np.repeat(np.maximum(shrink, 0), self.sizes)
            change = moved - point
            nearly = self.norms(change) <= self._step * self.tolerance * alpha * np.maximum(self.penalties, 1)
            if nearly.all() and self.violation(moved, self.gradient(moved), alpha) <= self.tolerance:
                return moved, iteration
            if np.vdot(change, moved - weights) < 0:
                momentum = 1.0
            previous, momentum = momentum, (1 + np.sqrt(1 + 4 * momentum**2)) / 2
            ahead = moved + (previous - 1) / momentum * (moved - weights)
            next_gradient = self.gradient(ahead, design)
            turn = next_gradient - gradient
            longest = np.vdot(turn, ahead - point) / max(np.vdot(turn, turn), 1e-300)
            if 0 < longest < self._step / 2:  # overshot: try again from the same point
                self._step, momentum = self._step / 2, previous
                continue
            self._step = min(1.1 * self._step, longest) if longest > 0 else self._step
            weights, point, gradient = moved, ahead, next_gradient
        warnings.warn(f"the group lasso did not converge at alpha {alpha:.3g}", ConvergenceWarning, stacklevel=3)
        return weights, max_iter

    def in_input_units(self, weights: Floats) -> tuple[Floats, Floats]:
        coef = np.zeros((len(weights), len(self.mean)))
        for members, basis, block in zip(self.members, self.bases, np.split(weights, self.starts[1:], 1), strict=False):
            coef[:, members] = block @ basis.T
        return coef, weights[:, -1] - coef @ self.mean


def _whitening(centred: Floats) -> Floats:
    """A basis in which the columns are uncorrelated with variance 1. Copied and constant columns drop out."""
    scale = centred.std(axis=0)
    scale[scale < 1e-12 * scale.max(initial=1)] = np.inf
    variances, directions = np.linalg.eigh((centred / scale).T @ (centred / scale) / len(centred))
    kept = variances > RANK_TOLERANCE * max(variances[-1], 1)
    if not kept.any():
        return np.zeros((len(scale), 1))
    return directions[:, kept] / np.sqrt(variances[kept]) / scale[:, None]


@dataclass(frozen=True)
class LassoPath:
    """Solutions from the penalty at which every group is zero, downwards."""

    alphas: Floats
    groups: list[Any]
    coefs: Floats  # (alphas, outputs, features), in the input's units
    intercepts: Floats  # (alphas, outputs)
    penalties: Floats  # (alphas, groups): each group's weight times its norm
    violations: Floats  # (alphas,): the worst breach of the KKT conditions, as a share of the group's penalty

    @property
    def order(self) -> list[Any]:
        """The groups as they enter; of two at one step the larger is first. Those that never do are left out."""
        first = (self.penalties > 0).argmax(axis=0)
        sizes = self.penalties[first, np.arange(len(first))]
        return [self.groups[group] for group in np.lexsort((-sizes, first)) if sizes[group] > 0]


class LogisticGroupLasso(ClassifierMixin, BaseEstimator):
    """Minimises mean log-loss + `alpha` * sum of weight * norm over the groups; the intercept is free.

    Parameters
    ----------
    alpha : the penalty's strength.
    groups : a name or number for each column. By default each column is its own group.
    orthonormalize : as R's grplasso does, decorrelate each group and weigh it by the root of its rank. If false, the
        columns are used as they are and every weight is 1, as the paper prints it.
    tol : the largest breach of the KKT conditions to accept, as a share of the group's penalty.
    max_iter : the most steps for one `alpha`.
    """

    def __init__(
        self,
        alpha: float = 0.01,
        *,
        groups: Sequence[Any] | None = None,
        orthonormalize: bool = True,
        tol: float = 1e-3,
        max_iter: int = 20000,
    ) -> None:
        self.alpha = alpha
        self.groups = groups
        self.orthonormalize = orthonormalize
        self.tol = tol
        self.max_iter = max_iter

    def _problem(self, X: Floats, y: Ints) -> tuple[_Problem, list[Any]]:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("the data has only one class; the group lasso needs two or more")
        names, groups = np.unique(range(X.shape[1]) if self.groups is None else self.groups, return_inverse=True)
        if len(groups) != X.shape[1]:
            raise ValueError(f"groups names {len(groups)} columns, but X has {X.shape[1]}")
        return _Problem(X, labels, groups, self.orthonormalize, self.tol), names.tolist()

    def fit(self, X: Floats, y: Ints) -> Self:
        if not self.alpha > 0:
            raise ValueError(f"alpha must be above 0, not {self.alpha}")
        problem, _ = self._problem(X, y)
        weights, self.n_iter_ = problem.solve(problem.null, self.alpha, self.max_iter)
        self.coef_, self.intercept_ = problem.in_input_units(weights)
        self.kkt_violation_ = problem.violation(weights, problem.gradient(weights), self.alpha)
        return self

    def path(self, X: Floats, y: Ints, *, steps: int = 60, ratio: float = 1e-3) -> LassoPath:
        """Solve for `steps` penalties, spaced evenly in logarithm down to `ratio` of the largest."""
        problem, names = clone(self)._problem(X, y)
        alphas = problem.alpha_max * np.geomspace(1, ratio, steps)
        solutions = [problem.null]
        for alpha in alphas[1:]:
            # The path is smooth in log(alpha), so carrying on straight is a far better start than standing still.
            guess = 2 * solutions[-1] - solutions[max(len(solutions) - 2, 0)]
            solutions.append(problem.solve(guess, alpha, self.max_iter)[0])
        coefs, intercepts = map(np.array, zip(*map(problem.in_input_units, solutions), strict=True))
        penalties = np.array([(problem.penalties * problem.norms(weights))[:-1] for weights in solutions])
        violations = [problem.violation(w, problem.gradient(w), a) for w, a in zip(solutions, alphas, strict=True)]
        return LassoPath(alphas, names, coefs, intercepts, penalties, np.array(violations))

    def decision_function(self, X: Floats) -> Floats:
        check_is_fitted(self)
        scores = validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Floats) -> Floats:
        scores = self.decision_function(X)
        return expit(np.outer(scores, [-1, 1])) if scores.ndim == 1 else softmax(scores, axis=1)

    def predict(self, X: Floats) -> Ints:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
