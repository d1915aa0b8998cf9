"""The engine under both studies: fit learners to subsets of feature groups, on splits of one table."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel_training.learners.catalog import Fit, Learner
from timbrel_training.learners.group_lasso import LogisticGroupLasso
from timbrel_training.learners.resampling import Fold
from timbrel_training.learners.workspace import Workspace, standardize
from timbrel_training.studies.runner import INCOMPLETE, Job, Result, Runner

WORKER_BYTES = 0.4e9  # a process with its libraries loaded
SPARE_MATRICES = 7  # beside one for each group: their sum, and each inner fold's distances, kernel and scratch


@dataclass(frozen=True)
class Table:
    features: dict[str, Floats]  # by group, (rows, width)
    labels: Ints
    sources: Ints


@dataclass(frozen=True)
class Trial:
    """Every learner on every subset, for one split. They share distances, and are kept or redone together."""

    split: Fold
    by_source: bool  # whether tuning, too, keeps each source on one side
    subsets: dict[str, tuple[str, ...]]
    learners: dict[str, Learner]
    seed: int


@dataclass
class Outcome:
    fits: dict[tuple[str, str], Fit] = field(default_factory=dict)  # by learner and subset
    failures: list[str] = field(default_factory=list)


def most_rows(memory: float, groups: int, workers: int = 2) -> int:
    """The largest table whose exact SVMs fit in `memory` bytes. It is fixed for two workers, so results repeat."""
    return int(np.sqrt(max((memory - WORKER_BYTES) / workers - WORKER_BYTES, 0) / (4 * (groups + SPARE_MATRICES))))


def run_trials(runner: Runner, title: str, table: Table, trials: Sequence[Trial], memory: float) -> list[Outcome]:
    groups = max(len({name for subset in trial.subsets.values() for name in subset}) for trial in trials)
    each = WORKER_BYTES + 4 * (groups + SPARE_MATRICES) * max(sum(map(len, trial.split)) for trial in trials) ** 2
    jobs = [Job(_try_all, (trial,)) for trial in trials]
    return list(map(_outcome, runner.run(title, table, jobs, workers=max(int((memory - WORKER_BYTES) / each), 1))))


def merged(outcomes: Sequence[Outcome]) -> Outcome:
    """The outcomes of different cells on one split, as one."""
    fits = {cell: fit for outcome in outcomes for cell, fit in outcome.fits.items()}
    return Outcome(fits, [failure for outcome in outcomes for failure in outcome.failures])


def _try_all(table: Table, trial: Trial) -> Result:
    sources = table.sources if trial.by_source else None
    space = Workspace(table.features, table.labels, trial.split, sources, trial.seed)
    cells, predictions, failures = [], [], []
    for name, learner in trial.learners.items():
        for subset, groups in trial.subsets.items():
            try:
                fit = learner(space, groups)
            except Exception as error:  # one fit's failure must not cost the others
                failures.append(f"{name} on {subset} failed: {type(error).__name__}: {error}")
            else:
                cells.append((name, subset, fit.settings))
                predictions.append(fit.predicted if fit.inner is None else np.concatenate((fit.predicted, fit.inner)))
    result = as_result({"cells": cells, "sizes": list(map(len, predictions)), "tests": len(trial.split[1])})
    result["predictions"] = np.concatenate([[], *predictions]).astype(np.int16)
    return result | ({INCOMPLETE: np.array(failures)} if failures else {})


def _outcome(result: Result) -> Outcome:
    about, outcome = from_result(result), Outcome(failures=list(map(str, result.get(INCOMPLETE, ()))))
    parts, tests = np.split(result["predictions"], np.cumsum(about["sizes"], dtype=int)), about["tests"]
    for (learner, subset, settings), part in zip(about["cells"], parts, strict=False):
        outcome.fits[learner, subset] = Fit(part[:tests], settings, part[tests:] if len(part) > tests else None)
    return outcome


def lasso_path(runner: Runner, table: Table, rows: Ints, steps: int, ratio: float) -> dict[str, Any]:
    """The group lasso's path over the table's groups, in grplasso's way and as the first paper prints it."""
    jobs = [Job(_lasso_path, (rows, steps, ratio, orthonormalize)) for orthonormalize in (True, False)]
    usual, printed = map(from_result, runner.run("Group lasso", table, jobs))
    return usual | {"unweighted": {key: printed[key] for key in ("order", "alphas", "penalties", "kkt_violation")}}


def _lasso_path(table: Table, rows: Ints, steps: int, ratio: float, orthonormalize: bool) -> Result:
    names = list(table.features)
    groups = np.repeat(np.arange(len(names)), [values.shape[1] for values in table.features.values()])
    columns = np.concatenate([standardize(values[rows]) for values in table.features.values()], axis=1)
    lasso = LogisticGroupLasso(groups=groups.tolist(), orthonormalize=orthonormalize)
    path = lasso.path(columns, table.labels[rows], steps=steps, ratio=ratio)
    binary = path.coefs.shape[1] == 1
    coefficients = path.coefs[:, 0] if binary else np.linalg.norm(path.coefs, axis=1)
    return as_result(
        {
            "order": [names[group] for group in path.order],
            "alphas": path.alphas,
            "penalties": dict(zip(names, path.penalties.T, strict=True)),
            "kkt_violation": path.violations.max(),
            "coefficients": {name: coefficients[:, groups == group].T.round(4) for group, name in enumerate(names)},
            "intercept": path.intercepts[:, 0] if binary else None,
        }
    )


def to_json(value: Any) -> str:
    return json.dumps(value, default=lambda array: array.tolist(), allow_nan=False, ensure_ascii=False)


def as_result(value: Any) -> Result:
    return {"json": np.frombuffer(to_json(value).encode(), np.uint8)}


def from_result(result: Result) -> Any:
    return json.loads(result["json"].tobytes())
