import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from timbrel_training.learners.catalog import GROUP_LEARNERS, PHONEME_LEARNERS, lda, nearest_neighbours
from timbrel_training.learners.discriminant import MixtureDiscriminant
from timbrel_training.learners.tree import grow_tree
from timbrel_training.learners.workspace import Workspace

ROWS, LABELS = make_classification(400, 8, n_informative=5, n_redundant=0, n_classes=3, class_sep=1.6, random_state=1)
SPLIT = np.arange(300), np.arange(300, 400)


def workspace(rows=ROWS):
    return Workspace({"a": rows[:, :3], "b": rows[:, 3:]}, LABELS, SPLIT, None, 0)


@pytest.mark.parametrize("name", GROUP_LEARNERS | PHONEME_LEARNERS)
def test_every_learner_learns_despite_a_constant_and_a_copied_column(name):
    space = workspace(np.column_stack([ROWS, np.ones(400), ROWS[:, 0]]))
    fit = (GROUP_LEARNERS | PHONEME_LEARNERS)[name](space, ["a", "b"])
    assert np.mean(fit.predicted == LABELS[300:]) > 0.65


def test_shared_distances_are_those_of_rows_scaled_on_the_training_set():
    scaled = (ROWS - ROWS[:300].mean(axis=0)) / ROWS[:300].std(axis=0)
    space = workspace()
    for _ in range(2):
        assert np.allclose(space.distances(["a", "b"]), pairwise_distances(scaled) ** 2, atol=1e-3)


def test_lda_and_one_subclass_are_scikit_learns_lda():
    peer = LinearDiscriminantAnalysis(solver="lsqr").fit(ROWS[:300], LABELS[:300])
    assert lda(workspace(), ["a", "b"]).predicted.tolist() == peer.predict(ROWS[300:]).tolist()
    mixture = MixtureDiscriminant(1).fit(ROWS[:300], LABELS[:300])
    assert mixture.predict_proba(ROWS[300:]) == pytest.approx(peer.predict_proba(ROWS[300:]), abs=1e-5)


def test_mda_learns_a_chequerboard_and_em_never_lowers_the_likelihood():
    rng = np.random.default_rng(0)
    corners = rng.choice([-1, 1], size=(300, 2))
    rows, labels = corners + rng.normal(0, 0.4, corners.shape), corners.prod(axis=1) > 0
    assert MixtureDiscriminant(2).fit(rows, labels).score(rows, labels) > 0.95
    likelihoods = []
    for iterations in range(5):
        model = MixtureDiscriminant(4, iterations=iterations).fit(rows, labels)
        densities = [multivariate_normal(mean, model.covariance_).pdf(rows - model.mean_) for mean in model.means_]
        own = labels[:, None] == model.owners_
        likelihoods.append(np.log((np.transpose(densities) * model.shares_ * own).sum(axis=1)).sum())
    assert (np.diff(likelihoods) > 0).all()


def test_an_unpruned_tree_is_scikit_learns():
    peer = DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7, random_state=0).fit(ROWS, LABELS)
    tree = grow_tree(ROWS, LABELS, 0)
    assert (tree.column, tree.threshold) == pytest.approx((peer.tree_.feature[0], peer.tree_.threshold[0]))
    assert np.mean(tree.predict(ROWS, 0) == peer.predict(ROWS)) > 0.98


def test_a_split_stays_only_if_it_saves_cp_of_the_roots_errors():
    rows, labels = np.arange(200.0)[:, None], np.repeat([0, 1, 2], [100, 90, 10])
    tree = grow_tree(rows, labels, 0.01)
    assert [len(set(tree.predict(rows, cp))) for cp in (0.09, 0.11, 0.95)] == [3, 2, 1]


def test_neighbours_vote_with_triangular_weights():
    space = workspace()
    fit, rows = nearest_neighbours(space, ["a", "b"]), space.rows(["a", "b"])
    peer = KNeighborsClassifier(fit.settings["k"] + 1, weights=lambda lengths: 1 - lengths / lengths[:, -1:])
    assert fit.predicted.tolist() == peer.fit(rows[:300], LABELS[:300]).predict(rows[300:]).tolist()
