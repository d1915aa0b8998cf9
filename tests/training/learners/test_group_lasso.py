import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from timbrel_training.learners.group_lasso import LogisticGroupLasso

GROUPS = np.repeat(["weak", "noise", "strong"], 4)


def problem(classes=2):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 12)) + 0.3 * rng.normal(size=(400, 1)) + 2
    weights = rng.normal(size=(12, classes)) * np.repeat([0.6, 0, 1.5], 4)[:, None]
    return rows, ((rows - 2) @ weights + rng.gumbel(size=(400, classes))).argmax(axis=1)


def test_it_is_a_scikit_learn_estimator():
    check_estimator(LogisticGroupLasso(), on_skip=None)


@pytest.mark.needs("skglm")
def test_it_matches_skglm():
    from skglm.datafits import LogisticGroup
    from skglm.penalties import WeightedGroupL2
    from skglm.solvers import GroupProxNewton

    rows, labels = problem()
    layout = np.arange(0, 13, 4, dtype=np.int32), np.arange(12, dtype=np.int32)
    for alpha in (0.1, 0.005):
        solver = GroupProxNewton(tol=1e-8, fit_intercept=True, max_iter=200)
        penalty = WeightedGroupL2(alpha, np.ones(3), *layout)
        expected = solver.solve(np.asfortranarray(rows - 2), 2.0 * labels - 1, LogisticGroup(*layout), penalty)[0]
        ours = LogisticGroupLasso(alpha, groups=GROUPS, orthonormalize=False, tol=1e-6).fit(rows - 2, labels)
        assert [*ours.coef_[0], *ours.intercept_] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_path_starts_empty_and_useful_groups_enter_first(classes):
    path = LogisticGroupLasso(groups=GROUPS).path(*problem(classes), steps=30)
    assert path.order == ["strong", "weak", "noise"]
    assert not path.coefs[0].any()
    assert path.violations.max() <= 1e-3
    below = LogisticGroupLasso(0.99 * path.alphas[0], groups=GROUPS).fit(*problem(classes))
    assert below.coef_.any()


def test_multinomial_solutions_meet_the_kkt_conditions():
    rows, labels = problem(4)
    model = LogisticGroupLasso(0.08, groups=GROUPS, orthonormalize=False, tol=1e-6).fit(rows, labels)
    residuals = softmax(rows @ model.coef_.T + model.intercept_, axis=1) - np.eye(4)[labels]
    gradient = residuals.T @ rows / len(rows)
    assert residuals.mean(axis=0) == pytest.approx(0, abs=1e-6)
    assert not model.coef_[:, GROUPS == "noise"].any()
    assert np.linalg.norm(gradient[:, GROUPS == "noise"]) < 0.08
    for name in ("weak", "strong"):
        block = model.coef_[:, name == GROUPS]
        assert gradient[:, name == GROUPS] == pytest.approx(-0.08 * block / np.linalg.norm(block), abs=1e-5)


def test_a_tiny_penalty_gives_logistic_regression():
    rows, labels = problem(4)
    plain = LogisticRegression(alpha=0, tol=1e-9, max_iter=2000).fit(rows, labels)
    ours = LogisticGroupLasso(1e-7, groups=GROUPS).fit(rows, labels)
    assert ours.predict_proba(rows) == pytest.approx(plain.predict_proba(rows), abs=1e-3)


def test_units_copies_and_constants_within_a_group_change_nothing():
    rows, labels = problem()
    odd = np.column_stack([rows * np.geomspace(1e-3, 1e3, 12), rows[:, 0], np.ones(400), np.zeros(400)])
    ours = LogisticGroupLasso(0.02, groups=[*GROUPS, "weak", "strong", "empty"]).fit(odd, labels)
    plain = LogisticGroupLasso(0.02, groups=GROUPS).fit(rows, labels)
    assert ours.predict_proba(odd) == pytest.approx(plain.predict_proba(rows), abs=1e-3)


def test_groups_must_name_every_column():
    with pytest.raises(ValueError, match="names 2 columns, but X has 12"):
        LogisticGroupLasso(groups=[0, 1]).fit(*problem())
