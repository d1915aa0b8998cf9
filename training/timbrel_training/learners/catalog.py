"""The papers' learners. Each tunes itself on a workspace's training rows, and labels its test rows."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from timbrel.arrays import Ints
from timbrel_training.learners.discriminant import MixtureDiscriminant, linear_scores, pooled_moments
from timbrel_training.learners.racing import race
from timbrel_training.learners.resampling import Fold
from timbrel_training.learners.svm import Kernel, SvmFold, grid_predictions, tune_rbf
from timbrel_training.learners.tree import grow_tree
from timbrel_training.learners.workspace import Subset, Workspace

Settings = dict[str, Any]
POWERS = tuple(2.0**power for power in range(-4, 5))
GRID_FOLDS = 5
SIMPLEX_FOLDS = 3


@dataclass(frozen=True)
class Fit:
    predicted: Ints
    settings: Settings = field(default_factory=dict)
    inner: Ints | None = None  # each training row's label, from the inner fold that left it out


Learner = Callable[[Workspace, Subset], Fit]


def _grid_search(
    space: Workspace, predict: Callable[[Fold, list[Settings]], list[Ints]], **choices: Sequence[float]
) -> Fit:
    """`predict` takes many settings at once, so that it can share work between them. A tie goes to the earlier one."""
    grid = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    best, inner_error = race(predict, grid, space.folds(GRID_FOLDS), space.labels)
    return Fit(predict(space.outer, [best])[0], best | {"inner_error": inner_error})


def _untuned(estimator: BaseEstimator, space: Workspace, subset: Subset) -> Fit:
    train, test = np.split(space.rows(subset), [len(space.labels)])
    return Fit(clone(estimator).fit(train, space.labels).predict(test))


def lda(space: Workspace, subset: Subset) -> Fit:
    train, test = np.split(space.rows(subset), [len(space.labels)])
    classes = np.unique(space.labels)
    weights, offsets = linear_scores(*pooled_moments(train, (space.labels[:, None] == classes).astype(float)))
    return Fit(classes[(test @ weights + offsets).argmax(axis=1)])


def logistic_regression(space: Workspace, subset: Subset) -> Fit:
    """Unpenalised. Separable classes have no optimum, so it stops after scikit-learn's usual 100 steps."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return _untuned(LogisticRegression(alpha=0), space, subset)


def cart(space: Workspace, subset: Subset, cp: float = 0.01) -> Fit:
    train, test = np.split(space.rows(subset), [len(space.labels)])
    return Fit(grow_tree(train, space.labels, cp, space.sorted_columns(subset)).predict(test, cp))


def simplex_svm(space: Workspace, subset: Subset, *, keep_inner: bool = False) -> Fit:
    """An RBF SVM tuned by Nelder-Mead."""
    distances, known, folds = space.distances(subset), len(space.labels), space.folds(SIMPLEX_FOLDS)
    cost, gamma, error = tune_rbf(distances[:known, :known], space.labels, folds, np.random.default_rng(space.seed))

    def predict(fold: Fold) -> Ints:
        return SvmFold(distances, space.labels, fold).predict(Kernel(gamma), cost)

    inner = None
    if keep_inner:
        inner = np.empty_like(space.labels)
        for fold in folds:
            inner[fold[1]] = predict(fold)
    return Fit(predict(space.outer), {"C": cost, "gamma": gamma, "inner_error": error}, inner)


def _grid_svm(space: Workspace, base: np.ndarray, **choices: Sequence[float]) -> Fit:
    def predict(fold: Fold, grid: list[Settings]) -> list[Ints]:
        kernels = [(Kernel(point.get("gamma", 0), point.get("degree", 0)), point["C"]) for point in grid]
        return grid_predictions(base, space.labels, fold, kernels)

    return _grid_search(space, predict, **choices, C=POWERS)


def polynomial_svm(space: Workspace, subset: Subset) -> Fit:
    rows = space.rows(subset)
    return _grid_svm(space, rows @ rows.T, degree=(1, 2, 3, 4))


def radial_svm(space: Workspace, subset: Subset) -> Fit:
    return _grid_svm(space, space.distances(subset), gamma=POWERS)


def mda(space: Workspace, subset: Subset) -> Fit:
    rows = space.rows(subset)

    def predict(fold: Fold, grid: list[Settings]) -> list[Ints]:
        train, test = fold
        models = (MixtureDiscriminant(**point, random_state=space.seed) for point in grid)
        return [model.fit(rows[train], space.labels[train]).predict(rows[test]) for model in models]

    return _grid_search(space, predict, subclasses=(2, 3, 4, 5))


def rpart(space: Workspace, subset: Subset) -> Fit:
    rows = space.rows(subset)

    def predict(fold: Fold, grid: list[Settings]) -> list[Ints]:
        train, test = fold
        tree = grow_tree(rows[train], space.labels[train], min(point["cp"] for point in grid))
        return [tree.predict(rows[test], point["cp"]) for point in grid]

    return _grid_search(space, predict, cp=(0.03, 0.01, 0.005))


def random_forest(space: Workspace, subset: Subset, trees: int = 500) -> Fit:
    return _untuned(RandomForestClassifier(trees, random_state=space.seed), space, subset)


def nearest_neighbours(space: Workspace, subset: Subset) -> Fit:
    """As R's kknn: a neighbour's vote falls in a straight line, to nothing at the distance of neighbour k + 1."""
    distances, ballots = space.distances(subset), np.eye(space.labels.max() + 1)

    def predict(fold: Fold, grid: list[Settings]) -> list[Ints]:
        train, test = fold
        block = distances.take(test, axis=0).take(train, axis=1)
        most = min(max(point["k"] for point in grid), len(train) - 1)
        nearest = block.argpartition(most, axis=1)[:, : most + 1]
        nearest = np.take_along_axis(nearest, np.take_along_axis(block, nearest, 1).argsort(axis=1), 1)
        lengths, votes = np.sqrt(np.take_along_axis(block, nearest, 1)), ballots[space.labels[train][nearest]]
        counts = (min(point["k"], most) for point in grid)
        weights = (np.maximum(1 - lengths[:, :k] / np.maximum(lengths[:, k, None], 1e-6), 1e-6) for k in counts)
        return [np.einsum("tk,tkc->tc", weight, votes[:, : weight.shape[1]]).argmax(axis=1) for weight in weights]

    return _grid_search(space, predict, k=(1, 2, 3, 4, 6, 8, 10))


GROUP_LEARNERS: dict[str, Learner] = {"LDA": lda, "LReg": logistic_regression, "CART": cart, "SVM": simplex_svm}
PHONEME_LEARNERS: dict[str, Learner] = {
    "PSVM": polynomial_svm,
    "RSVM": radial_svm,
    "LDA": lda,
    # The slight shrinkage serves a class that has fewer examples than there are features.
    "QDA": partial(_untuned, QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=1e-3)),
    "MDA": mda,
    "NB": partial(_untuned, GaussianNB()),
    "RPART": rpart,
    "RF": random_forest,
    "kNN": nearest_neighbours,
}
