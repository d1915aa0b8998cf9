"""Beyond the second paper's single sets: their cepstra, their combinations, and the choice of one for live use."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.fft import dct

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.features.extractor import Extractor
from timbrel_training.learners.catalog import lda, simplex_svm
from timbrel_training.learners.resampling import Fold
from timbrel_training.statistics.predictions import mcnemar
from timbrel_training.statistics.resamples import LEVEL
from timbrel_training.studies.engine import Table, Trial, lasso_path, merged, run_trials
from timbrel_training.studies.runner import Runner
from timbrel_training.studies.study import Options, cpu_seconds
from timbrel_training.studies.windows import STEP, joined

LIVE_BUDGET = 0.01  # of a core, for the features: half of what a whole stream may take
LIVE_RATE = 48000
CEPSTRA = 13
CEPSTRAL = " cepstrum"
MOST_COMBINED = 5


def cepstrum(values: Floats, *, rates: bool) -> Floats:
    """As for MFCC, across the channels. Synchrony is already compressed, and may be negative, so it takes no log."""
    return dct(np.log1p(values) if rates else values, norm="ortho")[:, :CEPSTRA]


def live_cost(groups: Sequence[str]) -> float:
    """The share of a core that these features take in a live stream, on this machine."""
    chunk = np.random.default_rng(0).normal(0, 0.1, round(STEP * LIVE_RATE)).astype(np.float32)
    return cpu_seconds(partial(Extractor(joined(groups), LIVE_RATE, STEP).feed, chunk)) / STEP


def explore(runner: Runner, table: Table, split: Fold, groups: dict[str, str], options: Options) -> dict[str, Any]:
    """`groups` gives each set's registered group. Every choice here rests on the training songs alone."""
    train, test = split
    lasso = lasso_path(runner, table, train, 20 if options.quick else 40, 1e-2)
    # Spike-by-spike simulation is tens of times over the budget on any machine, so this choice repeats.
    live = [name for name in lasso["order"] if not groups[name].startswith("detailed")]
    subsets = {name: (name,) for name in groups} | {
        "+".join(order[:size]): tuple(order[:size])
        for order in (lasso["order"], live)
        for size in range(2, min(len(order), MOST_COMBINED) + 1)
    }
    costs = {name: live_cost([groups[part] for part in subset]) for name, subset in subsets.items()}
    cepstra = {
        name + CEPSTRAL: cepstrum(table.features[name], rates=group.endswith("-mr"))
        for name, group in groups.items()
        if group.endswith(("-mr", "-alsd"))
    }
    # As one group, a combination needs one matrix of distances, so more workers fit in memory.
    sets = {name: np.hstack([table.features[part] for part in subset]) for name, subset in subsets.items()} | cepstra
    learners: dict[str, Any] = {"LDA": lda, "SVM": partial(simplex_svm, keep_inner=True)}
    trials = [Trial(split, True, {name: (name,)}, learners, options.seed) for name in sets]
    outcome = merged(run_trials(runner, "Outlook", replace(table, features=sets), trials, options.memory))

    fits = {name: fit for (learner, name), fit in outcome.fits.items() if learner == "SVM"}
    inner = {name: np.asarray(fit.inner) == table.labels[train] for name, fit in fits.items()}
    candidates = [name for name in costs if name in fits]
    if not candidates:
        raise TimbrelError(f"no feature set can be recommended: {outcome.failures[-1]}")
    budget = max(LIVE_BUDGET, min(costs[name] for name in candidates))
    affordable = [name for name in candidates if costs[name] <= budget]
    best = max(affordable, key=lambda name: inner[name].sum())
    p_values = {name: mcnemar(hits, inner[best]) for name, hits in inner.items()}
    chosen = min((name for name in affordable if p_values[name] >= LEVEL), key=costs.__getitem__)

    rows: dict[str, dict[str, Any]] = {name: {"live_cost": costs.get(name)} for name in fits}
    for (learner, name), fit in outcome.fits.items():
        if name in rows:
            rows[name][learner] = np.mean(fit.predicted == table.labels[test])
    for name, row in rows.items():
        row |= {
            "cross_validated": inner[name].mean(),
            "p_against_best": p_values[name],
            "settings": fits[name].settings,
        }
    return {
        "lasso": lasso,
        "sets": rows,
        "live_budget": LIVE_BUDGET,
        "best_affordable": best,
        "chosen": chosen,
        "chosen_groups": joined([groups[name] for name in subsets[chosen]]),
        "failures": outcome.failures,
    }
