"""An RBF SVM between a linear projection and a linear calibration."""

import warnings
from itertools import combinations

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from timbrel.arrays import Floats, Ints
from timbrel_training.svm.expansion import KernelExpansion, to_half_precision
from timbrel_training.svm.projection import Projection, covariance

CALIBRATION_AXES = 256


class CalibratedSvm:
    """Probabilities from a logistic regression on a one-against-one SVM's decision values.

    For two classes this is Platt's scaling. For more, it takes the place of voting and pairwise coupling.
    """

    def __init__(self, projection: Projection, cost: float, gamma: float) -> None:
        self.projection = projection
        self.svm = SVC(C=cost, gamma=gamma, decision_function_shape="ovo", cache_size=600)
        self.calibration = LogisticRegression(max_iter=60, tol=3e-4)

    def fit(self, rows: Floats, classes: Ints) -> CalibratedSvm:
        self.svm.fit(to_half_precision(self.projection(rows)), classes)
        return self

    def calibrate(self, rows: Floats, classes: Ints) -> CalibratedSvm:
        """The rows must hold every class that the SVM knows."""
        # The decisions are much alike, so the regression is solved on their whitened principal axes, in few steps.
        pairs = len(self.svm.intercept_)
        sample = self._expand(np.eye(pairs), np.zeros(pairs)).logits(rows[:: -(-len(rows) // 8000)])
        mean = sample.mean(axis=0, dtype=np.float64)
        values, vectors = np.linalg.eigh(covariance(sample, mean))
        axes = min(CALIBRATION_AXES, max(len(self.svm.classes_), len(rows) // 100))
        whiten = (vectors / np.sqrt(np.abs(values) + 1e-4 * values[-1] + 1e-12))[:, ::-1][:, :axes]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.calibration.fit(self._expand(whiten, -mean @ whiten).logits(rows), classes)
        self.calibration.coef_ = self.calibration.coef_ @ whiten.T
        self.calibration.intercept_ = self.calibration.intercept_ - self.calibration.coef_ @ mean
        self.calibration.n_features_in_ = pairs
        return self

    def soften(self, temperature: float) -> None:
        self.calibration.coef_ /= temperature
        self.calibration.intercept_ /= temperature

    def predict_proba(self, rows: Floats) -> Floats:
        """By scikit-learn alone: a reference for the exported graph."""
        decisions = self.svm.decision_function(self.projection(rows))
        return self.calibration.predict_proba(decisions.reshape(len(rows), -1))

    def expansion(self) -> KernelExpansion:
        """The same function, with the calibration folded into the support vectors' weights."""
        coefficients, intercepts = self.calibration.coef_.T, self.calibration.intercept_
        if len(self.svm.classes_) == 2:
            coefficients, intercepts = coefficients * [-0.5, 0.5], intercepts * [-0.5, 0.5]
        return self._expand(coefficients, intercepts)

    def _expand(self, coefficients: Floats, intercepts: Floats) -> KernelExpansion:
        """`decisions @ coefficients + intercepts`."""
        svm = self.svm
        ends = np.cumsum(svm.n_support_)
        blocks = [slice(end - count, end) for end, count in zip(ends, svm.n_support_, strict=True)]
        weights = np.zeros((ends[-1], len(coefficients)))
        for pair, (first, second) in enumerate(combinations(range(len(blocks)), 2)):
            weights[blocks[first], pair] = svm.dual_coef_[second - 1, blocks[first]]
            weights[blocks[second], pair] = svm.dual_coef_[first, blocks[second]]
        offsets = svm.intercept_ @ coefficients + intercepts
        return KernelExpansion(
            self.projection, svm.support_vectors_, svm.gamma, weights @ coefficients, offsets, svm.classes_
        )
