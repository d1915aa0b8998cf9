"""Turn the engine's predictions into the papers' tables, as plain dictionaries for results.json."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.errors import TimbrelError
from timbrel_training.statistics.predictions import bradley_terry, cluster, mcnemar_table, wins
from timbrel_training.statistics.resamples import LEVEL, corrected_p_values, fit_mixed_model, order_edges
from timbrel_training.studies.engine import Outcome, Trial


def named(names: Sequence[str], values: Floats) -> dict[str, Any]:
    """A vector, or a square matrix, by name."""
    return {name: named(names, value) if np.ndim(value) else value for name, value in zip(names, values, strict=True)}


def compare_resamples(labels: Ints, trials: Sequence[Trial], outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """For each learner, the subsets' errors and the tests between them. A split where it failed is left out."""
    subsets, compared = list(trials[0].subsets), {}
    ratio = float(np.mean([len(trial.split[1]) / len(trial.split[0]) for trial in trials]))
    for learner in trials[0].learners:
        whole = [
            ([outcome.fits[learner, subset] for subset in subsets], labels[trial.split[1]])
            for trial, outcome in zip(trials, outcomes, strict=True)
            if all((learner, subset) in outcome.fits for subset in subsets)
        ]
        if len(whole) < 2:
            continue
        errors = np.array([[np.mean(fit.predicted != truth) for fit in fits] for fits, truth in whole])
        model, p_values = fit_mixed_model(errors), corrected_p_values(errors, ratio)
        corrected = (p_values < LEVEL) & (model.means > model.means[:, None])
        compared[learner] = {
            "mean": named(subsets, model.means),
            "sd": named(subsets, errors.std(axis=0, ddof=1)),
            "errors": dict(zip(subsets, errors.T, strict=True)),
            "settings": {
                subset: {key: np.median([fits[at].settings[key] for fits, _ in whole]) for key in fit.settings}
                for at, (subset, fit) in enumerate(zip(subsets, whole[0][0], strict=True))
            },
            "mixed_model": {
                "f": model.f,
                "p": model.p,
                "resample_variance": model.resample_variance,
                "residual_variance": model.residual_variance,
                "honest_difference": model.honest_difference,
                "normality": model.normality(),
            },
            "corrected_p": named(subsets, p_values),
            **{
                test: {
                    "edges": [[subsets[a], subsets[b]] for a, b in order_edges(better)],
                    "as_good_as_best": [subsets[at] for at in np.flatnonzero(~better[model.means.argmin()])],
                }
                for test, better in (("tukey", model.better), ("corrected", corrected))
            },
        }
    return compared


def compare_predictions(truth: Ints, outcome: Outcome, sets: Sequence[str], learners: Sequence[str]) -> dict[str, Any]:
    """Accuracies on one test set, McNemar's tests, the classifiers' consensus ranking and the sets' clustering."""
    learners = [learner for learner in learners if all((learner, name) in outcome.fits for name in sets)]
    if len(learners) < 2:
        raise TimbrelError(f"too many fits failed to compare the rest: {outcome.failures[0]}")
    predicted = np.array([[outcome.fits[learner, name].predicted for learner in learners] for name in sets])
    hits = predicted == truth
    accuracies, p_values = hits.mean(axis=2), [mcnemar_table(row) for row in hits]
    worth = bradley_terry(np.sum(list(map(wins, accuracies, p_values, strict=True)), axis=0))
    best = np.arange(len(sets)), accuracies.argmax(axis=1)
    disagreement, tree = cluster(predicted[best])
    return {
        "accuracy": {name: named(learners, row) for name, row in zip(sets, accuracies, strict=True)},
        "settings": {name: {learner: outcome.fits[learner, name].settings for learner in learners} for name in sets},
        "mcnemar": {name: named(learners, table) for name, table in zip(sets, p_values, strict=True)},
        "mcnemar_between_sets": named(sets, mcnemar_table(hits[best])),
        "ranking": {learners[at]: worth[at] for at in np.argsort(-worth, kind="stable")},
        "disagreement": named(sets, disagreement),
        "linkage": tree,
    }
