import numpy as np
import pytest
from sklearn.datasets import make_circles, make_classification
from sklearn.svm import SVC

from timbrel_training.learners.resampling import inner_folds
from timbrel_training.learners.svm import Kernel, SvmFold, nelder_mead, sigest, squared_distances, tune_rbf

FOLD = np.arange(200), np.arange(200, 260)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_warm_started_decisions_are_libsvms(classes, kernel):
    rows, labels = make_classification(260, 8, n_informative=6, n_classes=classes, random_state=classes)
    rows /= 3
    machine = SvmFold(squared_distances(rows) if kernel == "rbf" else rows @ rows.T, labels, FOLD)
    for shape, cost in [(1, 1), (1, 8), (2, 0.5), (3, 1000), (3, 2000), (3, 0.05), (1, 0.1)]:
        settings = {"gamma": shape} if kernel == "rbf" else {"gamma": 1, "coef0": 1, "degree": shape}
        ours = Kernel(gamma=shape) if kernel == "rbf" else Kernel(degree=shape)
        peer = SVC(C=cost, kernel=kernel, tol=1e-6, decision_function_shape="ovo", **settings)
        expected = peer.fit(rows[:200], labels[:200]).decision_function(rows[200:]).T
        expected = expected if classes > 2 else -expected[None]
        assert machine.decisions(ours, cost) == pytest.approx(expected, abs=0.03, rel=0.02)
        assert np.mean(machine.predict(ours, cost) == peer.predict(rows[200:])) > 0.96


def test_copied_rows_with_both_labels_and_an_absent_class():
    rows = np.array([[0.0], [0], [0], [5], [5], [5], [5], [9], [0], [5]])
    labels = np.array([0, 0, 2, 2, 2, 2, 0, 1])
    machine = SvmFold(squared_distances(rows), labels, (np.arange(7), np.array([8, 9])))
    assert machine.predict(Kernel(1), 100).tolist() == [0, 2]


def test_sigest_follows_the_scale_of_the_data():
    rows = np.random.default_rng(0).normal(size=(2000, 10))
    # Squared distances are twice a chi-squared variable with 10 degrees of freedom.
    expected = (1 / (2 * 4.865) + 1 / (2 * 15.987)) / 2
    assert sigest(squared_distances(rows), np.random.default_rng(0)) == pytest.approx(expected, rel=0.1)
    assert sigest(np.zeros((30, 30)), np.random.default_rng(0)) == 1


def test_nelder_mead_finds_a_distant_minimum():
    cost, gamma, _ = nelder_mead(lambda cost, gamma: (np.log2(cost) - 7) ** 2 + (np.log2(gamma) + 9) ** 2, 0.1)
    assert np.log2([cost, gamma]) == pytest.approx([7, -9], abs=0.5)


def test_tuning_separates_rings():
    rows, labels = make_circles(200, noise=0.08, factor=0.5, random_state=0)
    folds = inner_folds(labels, None, 3, 0)
    assert tune_rbf(squared_distances(rows), labels, folds, np.random.default_rng(0))[2] < 0.03


def test_a_high_cost_on_a_polynomial_kernel_learns_classes_that_overlap():
    rng = np.random.default_rng(0)
    labels = np.arange(2500) % 2
    rows = rng.normal(size=(2500, 13))
    rows[:, 0] += labels
    machine = SvmFold(rows @ rows.T, labels, (np.arange(1500), np.arange(1500, 2500)))
    assert np.mean(machine.predict(Kernel(degree=2), 16) == labels[1500:]) > 0.63  # the best possible is 0.69
