"""The second paper: which features and classifiers recognise sung phonemes?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from timbrel.errors import TimbrelError
from timbrel_training.corpora.index import DEV, TRAIN
from timbrel_training.corpora.singing import Take
from timbrel_training.learners.catalog import PHONEME_LEARNERS, random_forest
from timbrel_training.learners.resampling import source_split
from timbrel_training.studies.comparison import compare_predictions
from timbrel_training.studies.continuous import score_continuous
from timbrel_training.studies.ear_response import ear_response
from timbrel_training.studies.engine import Table, Trial, merged, most_rows, run_trials
from timbrel_training.studies.outlook import explore
from timbrel_training.studies.study import (
    MODEL,
    Options,
    check_classes,
    check_features,
    check_readable,
    codes,
    open_runner,
    recipe,
    subsample,
    write_outputs,
)
from timbrel_training.studies.windows import ALONE, Window, check_groups, find_backings, midpoints, window_features
from timbrel_training.svm.phonemes import train_phonemes

PAPER_SETS = {
    "LPC": "lpc16",
    "MFCC": "mfcc13",
    "PLP": "plp16",
    "Seneff-MR": "seneff-mr",
    "Seneff-ALSD": "seneff-alsd",
    "Detailed-MR": "detailed-mr",
    "Detailed-ALSD": "detailed-alsd",
}
EXTRA_GROUPS = ("voice-mfcc",)
TEST_SHARE = 1 / 3
PAPER_FEWEST, FEWEST = 50, 8  # examples of a class
QUICK_WINDOWS, QUICK_TREES, QUICK_TAKES = 700, 60, 30
MOST_TAKES = 300  # for the test on continuous singing


def study_phonemes(
    takes: Sequence[Take], options: Options, *, accompaniment: Path | None = None, extra: Sequence[str] = EXTRA_GROUPS
) -> dict[str, Any]:
    """Write the report, the results and the recommended model to `options.output`, and return the results.

    The `extra` groups join the paper's seven sets where sets are combined and the model's features are chosen.
    """
    sets = PAPER_SETS | {group: group for group in extra if group not in PAPER_SETS.values()}
    check_groups(list(sets.values()))
    official = any(take.split != TRAIN for take in takes)
    takes = takes if official else _split_songs(takes, options.seed)
    known, tested, notes = _choose(midpoints(takes), options)
    backings = find_backings(accompaniment, options.seed) if accompaniment else []
    check_readable([take.path for take in takes] + backings)

    windows = known + tested
    (classes, labels), songs = codes([window.label for window in windows]), codes([each.song for each in windows])[1]
    split = np.arange(len(known)), np.arange(len(known), len(windows))
    learners = PHONEME_LEARNERS | ({"RF": partial(random_forest, trees=QUICK_TREES)} if options.quick else {})
    trials = [
        Trial(split, True, {name: (name,)}, {learner: fit}, options.seed)
        for name in PAPER_SETS
        for learner, fit in learners.items()
    ]
    with open_runner(options) as runner:
        features = window_features(runner, windows, len(known), list(sets.values()), backings, options.seed)
        tables = {
            condition: Table({name: values[group] for name, group in sets.items()}, labels, songs)
            for condition, values in features.items()
        }
        notes += check_features({name: values[split[0]] for name, values in tables[ALONE].features.items()})
        outlook = explore(runner, tables[ALONE], split, sets, options)
        conditions, failures = {}, outlook.pop("failures")
        for condition, table in tables.items():
            table = replace(table, features={name: table.features[name] for name in PAPER_SETS})
            outcome = merged(run_trials(runner, f"Classifiers, {condition}", table, trials, options.memory))
            conditions[condition] = compare_predictions(labels[split[1]], outcome, list(PAPER_SETS), list(learners))
            failures += [f"{failure} ({condition})" for failure in outcome.failures]

        train, test = ([take for take in takes if (take.split == TRAIN) == side] for side in (True, False))
        model, summary = options.output / MODEL, f"An RBF SVM on {outlook['chosen']}, which a study recommended."
        some = _spread(train, 5 * QUICK_TAKES if options.quick else 5 * MOST_TAKES)
        train_phonemes(some, model, recipe(outlook["chosen_groups"], options, summary))
        results = {
            "classes": {label: sum(window.label == label for window in known) for label in classes},
            "test_windows": len(tested),
            "songs": {"train": len(set(songs[split[0]])), "test": len(set(songs[split[1]]))},
            "official_split": official,
            "commonest_share": np.mean(labels[split[1]] == np.bincount(labels[split[0]]).argmax()),
            "sets": {
                name: {"group": sets[name], "width": each.shape[1]} for name, each in tables[ALONE].features.items()
            },
            "accuracy": conditions[ALONE]["accuracy"],
            "ranking": conditions[ALONE]["ranking"],
            "conditions": conditions,
            "outlook": outlook,
            "continuous": score_continuous(model, train, _spread(test, QUICK_TAKES if options.quick else MOST_TAKES)),
            "ear": ear_response(options.seed),
            "notes": notes,
            "failures": failures,
        }
        return write_outputs(options, "phonemes", results, runner)


def _spread(takes: list[Take], most: int) -> list[Take]:
    return takes[:: -(-len(takes) // most)]


def _split_songs(takes: Sequence[Take], seed: int) -> list[Take]:
    songs = codes([take.song for take in takes])[1]
    _, held = source_split(np.zeros(len(takes), int), songs, TEST_SHARE, np.random.default_rng(seed))
    if not len(held):
        raise TimbrelError("the data has only one song; the study needs at least one more to test on")
    chosen = set(songs[held])
    return [replace(take, split=DEV) if song in chosen else take for take, song in zip(takes, songs, strict=True)]


def _choose(windows: Sequence[Window], options: Options) -> tuple[list[Window], list[Window], list[str]]:
    """The training and test windows of the classes that are common enough, within the limits of size."""
    counts = Counter(window.label for window in windows)
    trained = Counter(window.label for window in windows if window.split == TRAIN)
    # In a small corpus, the paper's bar would leave nothing.
    bar = min(PAPER_FEWEST, max(counts.values(), default=0) // 4)
    rare = {label: count for label, count in sorted(counts.items()) if count < bar or trained[label] < FEWEST}
    if len(counts) - len(rare) < 2:
        rare = {}  # so that the check below names the cause
    notes = [f"Classes with too few examples were left out: {', '.join(rare)}."] if rare else []
    known, tested = (
        [window for window in windows if window.label not in rare and (window.split == TRAIN) == side]
        for side in (True, False)
    )
    check_classes([window.label for window in known], FEWEST)
    if len(tested) < FEWEST:
        raise TimbrelError(f"too few examples: the songs held out for testing have {len(tested)} usable phonemes")
    most = most_rows(options.memory, 1)
    tested = subsample(
        tested, _about, QUICK_WINDOWS // 2 if options.quick else most // 4, options, "test windows", notes
    )
    limit = min(options.max_examples or (QUICK_WINDOWS if options.quick else most), most - len(tested))
    return subsample(known, _about, limit, options, "training windows", notes), tested, notes


def _about(window: Window) -> tuple[str, str]:
    return window.label, window.song
