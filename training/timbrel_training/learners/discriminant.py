"""Discriminant analysis with one shared covariance: linear, and with a mixture of Gaussians in each class."""

from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from timbrel.arrays import Floats, Ints

RIDGE = 1e-7  # of each variance, so that copied or constant columns do no harm
KMEANS_STEPS = 10


def pooled_moments(rows: Floats, membership: Floats) -> tuple[Floats, Floats, Floats]:
    """Shares, means and the pooled covariance of Gaussians; each row of `membership` sums to 1."""
    rows = np.asarray(rows, np.float64)
    sizes = membership.sum(axis=0) + 1e-12
    means = membership.T @ rows / sizes[:, None]
    return sizes / len(rows), means, (rows.T @ rows - (means.T * sizes) @ means) / len(rows)


def linear_scores(shares: Floats, means: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Weights and offsets that give each Gaussian's log joint density, up to a term that all of them share."""
    ridge = np.diag(RIDGE * covariance.diagonal() + 1e-12)
    weights = cho_solve(cho_factor(covariance + ridge, check_finite=False), means.T, check_finite=False)
    return weights, np.log(shares) - np.einsum("kf,fk->k", means, weights) / 2


def _kmeans(rows: Floats, clusters: int, tries: int, rng: np.random.Generator) -> Ints:
    """The best of several runs of Lloyd's method, all at once: scikit-learn's set-up costs more than these runs."""
    centres = rows[[rng.choice(len(rows), clusters, replace=False) for _ in range(tries)]]
    for _ in range(KMEANS_STEPS):
        distances = (centres**2).sum(axis=2, keepdims=True) - 2 * centres @ rows.T
        nearest = distances.argmin(axis=1)
        members = (nearest[:, None] == np.arange(clusters)[:, None]).astype(float)
        centres = members @ rows / np.maximum(members.sum(axis=2, keepdims=True), 1)
    return np.unique(nearest[distances.min(axis=1).sum(axis=1).argmin()], return_inverse=True)[1]


class MixtureDiscriminant(ClassifierMixin, BaseEstimator):
    """Mixture discriminant analysis (Hastie and Tibshirani, 1996). With one subclass it is LDA.

    Each class is a mixture of `subclasses` Gaussians, started from the best of `tries` runs of k-means and refined by
    `iterations` steps of EM.
    """

    def __init__(self, subclasses: int = 3, *, iterations: int = 5, tries: int = 5, random_state: int = 0) -> None:
        self.subclasses = subclasses
        self.iterations = iterations
        self.tries = tries
        self.random_state = random_state

    def fit(self, X: Floats, y: Ints) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.mean_ = X.mean(axis=0)
        X = X - self.mean_
        rng = np.random.default_rng(self.random_state)
        subclass, owners = np.empty(len(X), int), list[int]()
        for label in range(len(self.classes_)):
            rows = X[labels == label]
            found = _kmeans(rows, min(self.subclasses, len(rows)), self.tries, rng)
            subclass[labels == label] = len(owners) + found
            owners += [label] * (found.max() + 1)
        self.owners_ = np.array(owners)

        membership = np.eye(len(owners))[subclass]
        own = labels[:, None] == self.owners_
        for _ in range(self.iterations + 1):
            self.shares_, self.means_, self.covariance_ = pooled_moments(X, membership)
            self.weights_, self.offsets_ = linear_scores(self.shares_, self.means_, self.covariance_)
            scores = np.where(own, X @ self.weights_ + self.offsets_, -np.inf)
            membership = softmax(scores, axis=1)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        subclasses = softmax((X - self.mean_) @ self.weights_ + self.offsets_, axis=1)
        return subclasses @ np.eye(len(self.classes_))[self.owners_]

    def predict(self, X: Floats) -> Ints:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
