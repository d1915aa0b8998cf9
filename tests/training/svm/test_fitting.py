"""The SVM, its export and its refit, on points whose classes are known."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from timbrel import TimbrelError
from timbrel.recognize.metadata import ModelInfo
from timbrel.recognize.model import load_model
from timbrel_training.svm.estimator import CalibratedSvm
from timbrel_training.svm.examples import assign_folds, draw
from timbrel_training.svm.expansion import kernel_values
from timbrel_training.svm.export import export_svm
from timbrel_training.svm.projection import discriminant_projection, relevance_projection
from timbrel_training.svm.reduction import log_loss_gradients, reduce_expansion


def blobs(classes, count=300, gap=4, seed=0):
    """13 features, of which the first two place each class on a circle, and the last is constant."""
    labels = np.arange(count) % classes
    rows = np.random.default_rng(seed).normal(size=(count, 13))
    rows[:, :2] += gap * np.column_stack((np.cos(2 * np.pi * labels / classes), np.sin(2 * np.pi * labels / classes)))
    rows[:, -1] = 7
    return rows.astype(np.float32), labels


def fitted(rows, labels):
    return CalibratedSvm(discriminant_projection(rows, labels, 4), 2, 0.1).fit(rows, labels).calibrate(rows, labels)


def info(classes):
    return ModelInfo("phonemes", list("abcde"[:classes]), [1 / classes] * classes, ["mfcc13"], 0.02)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_file_matches_scikit_learn(tmp_path, classes):
    svm = fitted(*blobs(classes, gap=8))
    rows, labels = blobs(classes, gap=8, seed=1)
    export_svm(svm.expansion(), info(classes), tmp_path / "m.onnx", rows, svm.predict_proba(rows))
    found = load_model(tmp_path / "m.onnx").run(rows[None], [])[0][0]
    np.testing.assert_allclose(found, svm.predict_proba(rows), atol=1e-4)
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)
    assert (found.argmax(axis=1) == svm.svm.predict(svm.projection(rows))).all()
    assert (found.argmax(axis=1) == labels).all()


def test_a_file_that_disagrees_is_not_written(tmp_path):
    rows, labels = blobs(2)
    svm = fitted(rows, labels)
    with pytest.raises(TimbrelError, match="differ from scikit-learn"):
        export_svm(svm.expansion(), info(2), tmp_path / "m.onnx", rows, svm.predict_proba(rows)[:, ::-1])
    assert not list(tmp_path.iterdir())


def test_confidence_matches_accuracy():
    rows, labels = blobs(4, 4000, gap=1.5)
    svm = CalibratedSvm(discriminant_projection(rows, labels, 3), 1, 0.2).fit(rows[:400], labels[:400])
    rows_new, labels_new = blobs(4, 4000, gap=1.5, seed=1)
    found = svm.calibrate(rows, labels).expansion().predict_proba(rows_new)
    assert found.max(axis=1).mean() == pytest.approx(np.mean(found.argmax(axis=1) == labels_new), abs=0.03)


def test_the_refit_has_true_gradients():
    rng = np.random.default_rng(0)
    parameters = [rng.normal(0, 0.4, shape) for shape in ((5, 3), 3, (4, 3), (4, 2), 2)]
    rows, targets = rng.normal(size=(7, 5)), rng.integers(2, size=7)

    def loss(flat, place):
        matrix, offset, vectors, weights, offsets = (
            flat.reshape(values.shape) if index == place else values for index, values in enumerate(parameters)
        )
        logits = kernel_values(rows @ matrix + offset, vectors, 1) @ weights + offsets
        return -log_softmax(logits, axis=1)[np.arange(7), targets].mean()

    for place, gradient in enumerate(log_loss_gradients(parameters, rows, targets)):
        np.testing.assert_allclose(
            gradient.ravel(), approx_fprime(parameters[place].ravel(), loss, 1e-7, place), atol=1e-5
        )


def test_a_few_refitted_vectors_do_the_work_of_many():
    rows, labels = blobs(5, 1500, gap=2.5)
    full = fitted(rows, labels).expansion()
    small = reduce_expansion(full, rows, labels, vectors=16, steps=200, rng=np.random.default_rng(0))
    rows, labels = blobs(5, 2000, gap=2.5, seed=1)
    right = [np.mean(model.logits(rows).argmax(axis=1) == labels) for model in (full, small)]
    assert len(full.vectors) > 400 and len(small.vectors) == 16 and right[1] > right[0] - 0.02


def test_projections_find_what_matters():
    rows, labels = blobs(2, 4000, gap=1)
    reference = LinearDiscriminantAnalysis().fit_transform(rows[:, :-1], labels)[:, 0]
    for project in (discriminant_projection, relevance_projection):
        assert abs(np.corrcoef(project(rows, labels, 1)(rows)[:, 0], reference)[0, 1]) > 0.98


def test_folds_keep_sides_whole_and_spread_each_class():
    rng = np.random.default_rng(0)
    sides = np.repeat(np.arange(12), rng.integers(5, 200, 12))
    classes = sides % 4
    folds = assign_folds(classes, sides)
    assert all(len(set(folds[sides == side])) == 1 for side in range(12))
    assert all(set(classes[folds == fold]) == {0, 1, 2, 3} for fold in range(3))
    assert set(np.append(classes, 4)[draw(np.append(classes, 4), 20, rng)]) == {0, 1, 2, 3, 4}
