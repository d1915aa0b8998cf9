"""What both studies share around the engine: options, checks before the long work, costs, and the output folder."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.audio.file import FileSource
from timbrel.errors import TimbrelError
from timbrel.files import check_output, write_text
from timbrel_training.learners.resampling import even_sample
from timbrel_training.progress import say
from timbrel_training.studies.engine import to_json
from timbrel_training.studies.report import render
from timbrel_training.studies.runner import Runner
from timbrel_training.svm.recipe import Recipe

RESULTS_VERSION = 1
NAMED_FAULTS = 20
SUBSAMPLE_FLOOR = 16  # examples of a class
RESULTS, REPORT, MODEL, WORK = "results.json", "report.html", "model.onnx", "work"


@dataclass(frozen=True)
class Options:
    output: Path
    quick: bool = False
    seed: int = 0
    jobs: int = 1
    scheduler: str | None = None
    memory: float = 8e9  # bytes, for all the processes on this machine
    max_examples: int | None = None


@contextmanager
def open_runner(options: Options) -> Iterator[Runner]:
    with closing(Runner(options.output / WORK, jobs=options.jobs, scheduler=options.scheduler)) as runner:
        try:
            (options.output / WORK).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TimbrelError(f"cannot make the folder {options.output}: {error.strerror}") from error
        for name in (RESULTS, REPORT, MODEL):
            check_output(options.output / name)
        yield runner


def codes(names: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct names, and each one's number among them."""
    distinct, numbers = np.unique(names, return_inverse=True)
    return distinct.tolist(), numbers


def check_classes(labels: Sequence[str], fewest: int) -> None:
    counts = Counter(labels)
    if len(counts) < 2:
        found = f"only one class, {labels[0]!r}" if labels else "no examples"
        raise TimbrelError(f"the training data has {found}; a study needs two classes or more")
    if small := [f"{label!r} has {count}" for label, count in sorted(counts.items()) if count < fewest]:
        raise TimbrelError(f"too few examples: {', '.join(small)}; each class needs {fewest} for training")


def check_readable(paths: Sequence[Path]) -> None:
    """Open every file, so that all the bad ones are named at once."""
    faults = []
    for path in paths:
        try:
            with FileSource(path):
                pass
        except TimbrelError as error:
            faults.append(str(error))
    if faults:
        more = f"; and {len(faults) - NAMED_FAULTS} more" if len(faults) > NAMED_FAULTS else ""
        raise TimbrelError("; ".join(faults[:NAMED_FAULTS]) + more)


def subsample[T](
    items: list[T], about: Callable[[T], tuple[str, str]], size: int, options: Options, name: str, notes: list[str]
) -> list[T]:
    """About `size` items; `about` gives one's label and source. If that is not all of them, a note says so."""
    if len(items) <= size:
        return items
    labels, sources = (codes(names)[1] for names in zip(*map(about, items), strict=True))
    rows = even_sample(labels, sources, size, np.random.default_rng(options.seed), floor=SUBSAMPLE_FLOOR)
    notes.append(f"The {len(items):,} {name} were subsampled to {len(rows):,}, evenly by class and source.")
    say(notes[-1])
    return [items[row] for row in rows]


def recipe(groups: Sequence[str], options: Options, summary: str) -> Recipe:
    """For the model beside the report: `timbrel train` with the chosen groups, and one augmented copy of the data."""
    chosen = Recipe(tuple(groups), copies=1, jobs=options.jobs, seed=options.seed, summary=summary)
    return replace(chosen, max_rows=1500, passes=3) if options.quick else chosen


def check_features(features: dict[str, Floats]) -> list[str]:
    """Refuse a group that says nothing at all. Single constant columns are harmless: they are named, and ignored."""
    notes = []
    for name, values in features.items():
        constant = np.flatnonzero(np.ptp(values, axis=0) == 0) + 1
        if not np.isfinite(values).all():
            raise TimbrelError(f"feature group {name} has values that are not finite")
        if len(constant) == values.shape[1]:
            raise TimbrelError(f"feature group {name} is constant: are the recordings silent, or all the same?")
        if len(constant):
            listed = ", ".join(map(str, constant[:8])) + (", ..." if len(constant) > 8 else "")
            notes.append(f"Group {name} has {len(constant)} constant features, which are ignored: {listed}.")
            say(notes[-1])
    return notes


def cpu_seconds(work: Callable[[], Any]) -> float:
    """The least CPU time of a few tries, each long enough for a coarse clock."""
    work()
    times = []
    for _ in range(3):
        start, calls = time.thread_time(), 0
        while time.thread_time() - start < 0.05:
            work()
            calls += 1
        times.append((time.thread_time() - start) / calls)
    return min(times)


def write_outputs(options: Options, study: str, results: dict[str, Any], runner: Runner) -> dict[str, Any]:
    head = {"version": RESULTS_VERSION, "timbrel": version("timbrel"), "study": study}
    text = to_json(
        head | {"quick": options.quick, "seed": options.seed} | results | {"cpu_seconds": runner.cpu_seconds}
    )
    write_text(options.output / RESULTS, text + "\n")
    # The page is made from the stored numbers alone, so the two cannot disagree.
    stored: dict[str, Any] = json.loads(text)
    write_text(options.output / REPORT, render(stored))
    return stored
