"""Tuning, validating and fitting an SVM on examples."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from timbrel.arrays import Floats, Ints
from timbrel_training.learners.svm import squared_distances, tune_rbf
from timbrel_training.progress import say
from timbrel_training.svm.estimator import CalibratedSvm
from timbrel_training.svm.examples import FOLDS, Examples, assign_folds, draw
from timbrel_training.svm.expansion import KernelExpansion
from timbrel_training.svm.projection import Projection
from timbrel_training.svm.reduction import BATCH, reduce_expansion

TUNING_ROWS = 3000
CALIBRATION_ROWS = 30_000
TRIAL_SHARE = 0.35  # of the final model's rows and steps


@dataclass(frozen=True)
class Design:
    project: Callable[[Examples], Projection]
    max_rows: int  # for the SVM itself
    max_vectors: int  # an SVM with more is refitted on this many...
    passes: float  # ...in this many passes over all the rows


@dataclass(frozen=True)
class Fit:
    expansion: KernelExpansion
    reference: Callable[[Floats], Floats]  # scikit-learn's probabilities
    svm: CalibratedSvm
    rows: int
    held_out: Ints  # the classes of rows whose sources or songs a trial model had not seen...
    predicted: Ints  # ...and what it took them for


def fit_svm(examples: Examples, design: Design, rng: np.random.Generator) -> Fit:
    """Tune on folds that keep each side whole, try the result on one of them, then fit on everything."""
    folds = assign_folds(examples.classes, examples.sides)
    projection = design.project(examples)

    say("Tuning the cost and gamma ...")
    drawn = draw(examples.classes, min(TUNING_ROWS, design.max_rows), rng)
    classes = examples.classes[drawn]
    splits = [(np.flatnonzero(folds[drawn] != fold), np.flatnonzero(folds[drawn] == fold)) for fold in range(FOLDS)]
    splits = [(train, test) for train, test in splits if len(test) and len(set(classes[train])) > 1]
    cost, gamma, _ = tune_rbf(squared_distances(projection(examples.rows[drawn])), classes, splits, rng)

    say(f"Validating cost {cost:.3g} and gamma {gamma:.3g} ...")
    fullest = max(splits, key=lambda split: len(set(classes[split[0]]) & set(classes[split[1]])))
    held = folds == folds[drawn][fullest[1][0]]
    train, test = examples[~held], examples[held]
    smaller = replace(
        design, max_rows=max(round(TRIAL_SHARE * design.max_rows), 300), passes=TRIAL_SHARE * design.passes
    )
    trial = _fit(CalibratedSvm(design.project(train), cost, gamma), train, smaller, rng)
    logits = trial.logits(test.rows)
    known = np.isin(test.classes, trial.classes)
    temperature = _temperature(logits[known], np.searchsorted(trial.classes, test.classes[known]))
    del train

    say("Fitting and calibrating the SVM ...")
    svm = CalibratedSvm(projection, cost, gamma)
    expansion = _fit(svm, examples, design, rng)
    expansion = replace(expansion, weights=expansion.weights / temperature, offsets=expansion.offsets / temperature)
    svm.soften(temperature)
    reference = svm if len(expansion.vectors) == len(svm.svm.support_) else expansion
    return Fit(expansion, reference.predict_proba, svm, len(examples), test.classes, trial.classes[logits.argmax(1)])


def _fit(svm: CalibratedSvm, examples: Examples, design: Design, rng: np.random.Generator) -> KernelExpansion:
    drawn = examples[draw(examples.classes, design.max_rows, rng)]
    sample = examples[draw(examples.classes, CALIBRATION_ROWS, rng, power=1)]
    expansion = svm.fit(drawn.rows, drawn.classes).calibrate(sample.rows, sample.classes).expansion()
    if len(expansion.vectors) <= design.max_vectors:
        return expansion
    steps = round(design.passes * len(examples) / BATCH) + 1
    return reduce_expansion(
        expansion, examples.rows, examples.classes, vectors=design.max_vectors, steps=steps, rng=rng
    )


def _temperature(logits: Floats, classes: Ints) -> float:
    """What to divide the logits by, so that they are no surer than new sources warrant."""

    def loss(temperature: float) -> float:
        return -float(log_softmax(logits / temperature, axis=1)[np.arange(len(classes)), classes].mean())

    return float(minimize_scalar(loss, bounds=(1, 4), options={"xatol": 0.01}).x) if len(classes) else 1.0
