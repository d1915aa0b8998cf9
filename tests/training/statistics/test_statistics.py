import warnings

import numpy as np
import pytest
from scipy import stats

from timbrel_training.statistics.predictions import bradley_terry, cluster, mcnemar, wins
from timbrel_training.statistics.resamples import corrected_p_values, fit_mixed_model, order_edges


def errors(means, resamples=40, seed=0):
    rng = np.random.default_rng(seed)
    return np.array(means) + rng.normal(0, 0.05, (resamples, 1)) + rng.normal(0, 0.01, (resamples, len(means)))


def test_the_mixed_model_matches_a_cold_fit_and_the_anova():
    import pandas as pd
    from statsmodels.formula.api import mixedlm
    from statsmodels.stats.anova import AnovaRM

    table = errors([0.1, 0.101, 0.12, 0.2])
    long = pd.DataFrame({"error": table.ravel(), "set": np.tile(list("abcd"), 40), "split": np.repeat(range(40), 4)})
    with warnings.catch_warnings(action="ignore"):
        cold = mixedlm("error ~ set", long, groups="split").fit()
    model = fit_mixed_model(table)
    assert (model.residual_variance, model.resample_variance) == pytest.approx(
        (cold.scale, cold.cov_re.iloc[0, 0]), rel=0.01
    )
    assert model.f == pytest.approx(AnovaRM(long, "error", "split", ["set"]).fit().anova_table.iloc[0, 0], rel=1e-3)
    # 3.686 is the tabulated 5% point of the studentised range for 4 means and about 120 degrees of freedom.
    assert model.honest_difference == pytest.approx(3.686 * cold.bse.iloc[1] / 2**0.5, rel=0.01)
    assert order_edges(model.better) == [(0, 2), (1, 2), (2, 3)]
    assert model.normality()["p"] > 0.05


def test_the_normality_check_notices_an_outlier():
    table = errors([0.1, 0.2, 0.3])
    table[0, 0] += 0.3
    assert fit_mixed_model(table).normality()["p"] < 0.001


def test_errors_without_noise_are_ordered_without_dividing_by_zero():
    for row, edges in (([0.0, 0, 0], []), ([0.0, 0, 0.5], [(0, 2), (1, 2)])):
        table = np.tile(row, (5, 1))
        assert order_edges(fit_mixed_model(table).better) == edges
        assert np.isfinite(corrected_p_values(table, 0.25)).all()


def test_the_corrected_test_is_a_paired_t_test_with_a_wider_error():
    from statsmodels.stats.multitest import multipletests

    table, pairs = errors([0.1, 0.104, 0.12], 100), np.triu_indices(3, 1)
    plain = stats.ttest_rel(table[:, pairs[0]], table[:, pairs[1]]).statistic
    expected = multipletests(2 * stats.t.sf(abs(plain) / 26**0.5, 99), method="holm")[1]
    assert corrected_p_values(table, 0.25)[pairs] == pytest.approx(expected)


@pytest.mark.parametrize(("b", "c"), [(0, 0), (3, 12), (20, 20), (40, 62)])
def test_mcnemar_matches_statsmodels(b, c):
    from statsmodels.stats.contingency_tables import mcnemar as peer

    first, second = np.repeat([True, False, True], [b, c, 7]), np.repeat([False, True, True], [b, c, 7])
    assert mcnemar(first, second) == pytest.approx(peer([[7, b], [c, 0]], exact=b + c < 25).pvalue)


def test_bradley_terry_recovers_worths_and_survives_a_sure_loser():
    worth = np.array([0.5, 0.3, 0.15, 0.05])
    won = 1000 * worth[:, None] / (worth + worth[:, None]) * (1 - np.eye(4))
    assert bradley_terry(won) == pytest.approx(worth, abs=1e-3)
    outcome = wins(np.array([0.6, 0.59, 0.2]), np.array([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]))
    assert outcome.tolist() == [[0, 0.5, 1], [0.5, 0, 1], [0, 0, 0]]
    assert 0 < bradley_terry(outcome)[2] < 0.01


def test_the_most_alike_predictions_join_first():
    shares, tree = cluster(np.array([[0, 0, 0, 0], [1, 2, 3, 0], [0, 0, 0, 1]]))
    assert shares[0].tolist() == [0, 0.75, 0.25]
    assert tree[:, :3].tolist() == [[0, 2, 0.25], [1, 3, 0.875]]
