"""Compare feature sets by their errors on the same resamples. `errors` is always `(resamples, sets)`."""

import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from timbrel.arrays import Floats

LEVEL = 0.05
Relation = NDArray[np.bool_]  # [a, b]: set a is significantly better than set b


@dataclass(frozen=True)
class MixedModel:
    """error = the set's fixed effect + the resample's random intercept + noise."""

    means: Floats
    resample_variance: float
    residual_variance: float
    f: float  # the global test that all the sets are alike
    p: float
    residuals: Floats

    @property
    def honest_difference(self) -> float:
        """Half the width of Tukey's simultaneous interval for the difference of two means."""
        resamples, sets = self.residuals.shape
        return _tukey_point(sets, (resamples - 1) * (sets - 1)) * np.sqrt(self.residual_variance / resamples)

    @property
    def better(self) -> Relation:
        return (self.means - self.means[:, None] > self.honest_difference) & (self.p < LEVEL)

    def normality(self) -> dict[str, float]:
        """Shapiro and Wilk's test of the residuals, with their skewness and excess kurtosis."""
        residuals = self.residuals.ravel()[:5000]  # as many as the test is calibrated for
        if residuals.std() < 1e-12:
            return {"w": 1.0, "p": 1.0, "skewness": 0.0, "kurtosis": 0.0}
        w, p = stats.shapiro(residuals)
        return {"w": w, "p": p, "skewness": stats.skew(residuals), "kurtosis": stats.kurtosis(residuals)}


@cache
def _tukey_point(sets: int, freedom: int) -> float:
    return float(stats.studentized_range.ppf(1 - LEVEL, sets, freedom))


def additive_residuals(errors: Floats) -> Floats:
    return errors - errors.mean(axis=0) - errors.mean(axis=1, keepdims=True) + errors.mean()


def fit_mixed_model(errors: Floats) -> MixedModel:
    """The REML fit. Balanced data has it in closed form, which is where statsmodels' optimiser starts."""
    from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams

    resamples, sets = errors.shape
    means = errors.mean(axis=0)
    residuals = additive_residuals(errors)
    freedom = (resamples - 1) * (sets - 1)
    noise = max((residuals**2).sum() / freedom, 1e-24)
    between = max(errors.mean(axis=1).var(ddof=1) - noise / sets, 0.0)
    # With no noise, or none between resamples, the optimum is on a boundary that the optimiser cannot reach.
    if noise > 1e-12 and between > 1e-3 * noise:
        model = MixedLM(errors.ravel(), np.tile(np.eye(sets), (resamples, 1)), np.repeat(np.arange(resamples), sets))
        with warnings.catch_warnings(action="ignore"):  # it takes any variance under 0.01 for a boundary
            fit = model.fit(MixedLMParams.from_components(means, cov_re=np.array([[between / noise]])))
        noise, between = float(fit.scale), float(fit.cov_re[0, 0])
    f = resamples * means.var(ddof=1) / noise
    return MixedModel(means, between, noise, f, float(stats.f.sf(f, sets - 1, freedom)), residuals)


def corrected_p_values(errors: Floats, test_to_train: float) -> Floats:
    """`(sets, sets)`: Nadeau and Bengio's t-test, which allows for overlapping resamples, adjusted by Holm's method."""
    resamples, sets = errors.shape
    first, second = np.triu_indices(sets, 1)
    differences = errors[:, first] - errors[:, second]
    variance = np.maximum((1 / resamples + test_to_train) * differences.var(axis=0, ddof=1), 1e-24)
    raw = 2 * stats.t.sf(np.abs(differences.mean(axis=0)) / np.sqrt(variance), resamples - 1)
    order = np.argsort(raw)
    adjusted = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)), 1)
    p_values = np.ones((sets, sets))
    p_values[first[order], second[order]] = p_values[second[order], first[order]] = adjusted
    return p_values


def order_edges(better: Relation) -> list[tuple[int, int]]:
    """The transitive reduction: each pair (better, worse) that no chain through a third set implies."""
    reach = better.copy()
    for middle in range(len(reach)):
        reach |= np.outer(reach[:, middle], reach[middle])
    return [(int(a), int(b)) for a, b in np.argwhere(better & ~(reach @ reach))]
