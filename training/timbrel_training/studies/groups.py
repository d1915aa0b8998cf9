"""Bischl, Eichhoff and Weihs: which groups of features tell instruments apart?"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from operator import attrgetter
from typing import Any

import numpy as np

from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel.features.onsets import HOP, pad_tones
from timbrel.features.registry import group_class
from timbrel.features.tone import TONE_RATE, ToneGroup
from timbrel_training.corpora.index import TRAIN
from timbrel_training.corpora.tones import Tone
from timbrel_training.extraction import tone_features
from timbrel_training.learners.catalog import GROUP_LEARNERS
from timbrel_training.learners.resampling import random_split, source_split
from timbrel_training.studies.comparison import compare_resamples
from timbrel_training.studies.engine import Table, Trial, lasso_path, most_rows, run_trials
from timbrel_training.studies.study import (
    MODEL,
    Options,
    check_classes,
    check_features,
    check_readable,
    codes,
    cpu_seconds,
    open_runner,
    recipe,
    subsample,
    write_outputs,
)
from timbrel_training.svm.instruments import MOST_CLASSES, train_instruments

PAPER_GROUPS = {"C": "periodogram", "E": "envelope", "L": "lpc-envelope", "M": "tone-mfcc"}
MOST_GROUPS = 7  # 127 subsets
FEWEST_TONES = 8
TEST_SHARE = 0.2
REPEATS, QUICK_REPEATS = 100, 8
QUICK_TONES = 700


def study_groups(
    tones: Sequence[Tone], options: Options, *, groups: Sequence[str] = tuple(PAPER_GROUPS), repeats: int | None = None
) -> dict[str, Any]:
    """Write the report, the results and the recommended model to `options.output`, and return the results."""
    registered = _registered(groups)
    subsets = subsets_of(list(registered))
    repeats = repeats or (QUICK_REPEATS if options.quick else REPEATS)
    known, held, notes = _choose(tones, options, len(registered))
    check_readable([tone.path for tone in known + held])

    with open_runner(options) as runner:
        extracted = tone_features(known + held, list(registered.values()), jobs=options.jobs)
        features = {name: extracted[group] for name, group in registered.items()}
        classes, labels = codes([tone.label for tone in known + held])
        table = Table(features, labels, codes([tone.source for tone in known + held])[1])
        train = np.arange(len(known))
        notes += check_features({name: values[train] for name, values in features.items()})

        splitters = {"random": partial(random_split, labels[train], TEST_SHARE)}
        sources = Counter(label for label, _ in {(tone.label, tone.source) for tone in known})
        by_source = partial(source_split, labels[train], table.sources[train], TEST_SHARE)
        if len(set(table.sources[train])) < len(known) and len(by_source(np.random.default_rng(0))[1]):
            splitters["sources"] = by_source
            if lone := sorted(label for label, count in sources.items() if count == 1):
                notes.append(f"With sources held out, a class with one source is never tested: {', '.join(lone)}.")
        else:
            notes.append("No source could be held out, so every error here may be too hopeful for new instruments.")

        trials = []
        for repeat in range(repeats):
            for kind, splitter in splitters.items():
                rng = np.random.default_rng([options.seed, repeat, kind == "sources"])
                trials.append(
                    Trial(splitter(rng), kind == "sources", subsets, GROUP_LEARNERS, int(rng.integers(2**31)))
                )
        outcomes = run_trials(runner, "Resampling", table, trials, options.memory)
        splits = {
            kind: compare_resamples(labels, trials[at :: len(splitters)], outcomes[at :: len(splitters)])
            for at, kind in enumerate(splitters)
        }
        official: dict[str, dict[str, float]] = {}
        if held:
            split = train, np.arange(len(known), len(labels))
            trial = Trial(split, "sources" in splits, subsets, GROUP_LEARNERS, options.seed)
            outcomes += run_trials(runner, "Official split", table, [trial], options.memory)
            for (learner, subset), fit in outcomes[-1].fits.items():
                official.setdefault(learner, {})[subset] = float(np.mean(fit.predicted != labels[len(known) :]))
        failures = sorted({failure for outcome in outcomes for failure in outcome.failures})
        if any("SVM" not in compared for compared in splits.values()):
            raise TimbrelError(f"no subset can be recommended: {failures[-1]}")

        lasso = lasso_path(runner, table, train, *((25, 1e-2) if options.quick else (60, 1e-3)))
        costs = _costs(known, registered, subsets)
        judge = list(splits)[-1]
        svm = splits[judge]["SVM"]
        chosen = min(svm["tukey"]["as_good_as_best"], key=costs.__getitem__)
        chosen_groups = tuple(registered[name] for name in subsets[chosen])
        errors = {kind: {name: each["mean"] for name, each in compared.items()} for kind, compared in splits.items()}
        results = {
            "classes": {label: sum(tone.label == label for tone in known) for label in classes},
            "sources": {label: sources[label] for label in classes},
            "held_out_tones": len(held),
            "repeats": repeats,
            "groups": {name: {"group": registered[name], "width": features[name].shape[1]} for name in registered},
            "error": errors["random"],
            "error_by_source": errors.get("sources"),
            "error_official": official,
            "lasso_order": lasso["order"],
            "recommendation": {
                "subset": chosen,
                "groups": chosen_groups,
                "judged_on": judge,
                "best": min(svm["mean"], key=svm["mean"].get),
                "cheapest_by_corrected_test": min(svm["corrected"]["as_good_as_best"], key=costs.__getitem__),
            },
            "cpu_seconds_per_tone": costs,
            "splits": splits,
            "lasso": lasso,
            "notes": notes,
            "failures": failures,
        }
        summary = f"An RBF SVM on the feature groups {chosen}, which a study recommended."
        train_instruments(known, options.output / MODEL, recipe(chosen_groups, options, summary))
        return write_outputs(options, "groups", results, runner)


def _registered(groups: Sequence[str]) -> dict[str, str]:
    """Registered tone groups, by the name that the report gives them: the paper's letter, if there is one."""
    letters = {group: letter for letter, group in PAPER_GROUPS.items()}
    registered = {}
    for name in groups:
        group = PAPER_GROUPS.get(name.upper(), name)
        registered[letters.get(group, group)] = group if issubclass(group_class(group), ToneGroup) else f"tone:{group}"
    if not 2 <= len(registered) <= MOST_GROUPS:
        raise TimbrelError(f"the study compares from 2 to {MOST_GROUPS} feature groups, not {len(registered)}")
    return dict(sorted(registered.items()))


def subsets_of(names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """In the order of the paper's table."""
    subsets = [subset for size in range(1, len(names) + 1) for subset in combinations(names, size)]
    subsets.sort(key=lambda subset: sum(2 ** names.index(name) for name in subset))
    return {("" if set(names) <= set(PAPER_GROUPS) else "+").join(subset): subset for subset in subsets}


def _choose(tones: Sequence[Tone], options: Options, groups: int) -> tuple[list[Tone], list[Tone], list[str]]:
    """The training tones and those that the corpus holds out, within the limits of size."""
    known = [tone for tone in tones if tone.split == TRAIN]
    check_classes([tone.label for tone in known], FEWEST_TONES)
    classes = {tone.label for tone in known}
    if len(classes) > MOST_CLASSES:
        raise TimbrelError(f"the recordings have {len(classes)} classes, and the limit is {MOST_CLASSES}")
    held = [tone for tone in tones if tone.split != TRAIN and tone.label in classes]
    most = most_rows(options.memory, groups)
    known_limit = min(options.max_examples or (QUICK_TONES if options.quick else most), int((1 - TEST_SHARE) * most))
    held_limit = known_limit // 2 if options.quick else most - min(known_limit, len(known))
    notes: list[str] = []
    about = attrgetter("label", "source")
    known = subsample(known, about, known_limit, options, "training tones", notes)
    return known, subsample(held, about, held_limit, options, "held-out tones", notes), notes


def _costs(tones: Sequence[Tone], registered: dict[str, str], subsets: dict[str, tuple[str, ...]]) -> dict[str, float]:
    """CPU seconds to compute each subset for one tone, on this machine."""
    frames = pad_tones([read_audio(tone.path, TONE_RATE) for tone in tones[:: len(tones) // 4]])
    each = {name: cpu_seconds(partial(group_class(group)(HOP).step, frames)) for name, group in registered.items()}
    return {name: sum(each[group] for group in subset) / len(frames) for name, subset in subsets.items()}
