"""Work on many recordings, in parallel, with each result kept on disk so that an interrupted run resumes."""

import hashlib
import inspect
import os
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from platformdirs import user_cache_path

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel.features.onsets import HOP, pad_tones
from timbrel.features.registry import group_class
from timbrel.features.tone import TONE_RATE
from timbrel.files import atomic_output
from timbrel_training.corpora.tones import Tone
from timbrel_training.progress import track

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    return Path(os.environ.get("TIMBREL_CACHE") or user_cache_path("timbrel")) / "features"


def fingerprint(*things: Any) -> str:
    """A name for a computation. A path stands for its file's size and time, and code for its module's text."""
    digest = hashlib.sha256()
    for thing in things:
        if isinstance(thing, Path):
            with suppress(OSError):  # whoever reads the file will name the fault
                status = thing.stat()
                thing = (str(thing.absolute()), status.st_size, status.st_mtime_ns)
        elif inspect.isclass(thing) or inspect.isfunction(thing):
            thing = (thing.__qualname__, Path(inspect.getfile(thing)).read_bytes())
        digest.update(repr(thing).encode())
    return digest.hexdigest()[:32]


def map_cached(
    function: Callable[[Any], Arrays], items: Sequence[Any], *, key: Sequence[Any], jobs: int = -1, title: str
) -> list[Arrays]:
    """`function(item)` for each item. An item counts by its repr and its `path`; `key` holds all else that matters."""
    common = fingerprint(version("timbrel"), getattr(function, "func", function), *key)
    paths = [cache_folder() / common / f"{fingerprint(item, getattr(item, 'path', None))}.npz" for item in items]
    results = {index: arrays for index, path in enumerate(paths) if (arrays := _load(path)) is not None}
    if missing := [index for index in range(len(items)) if index not in results]:
        # Starting workers takes seconds, which a few files do not repay.
        parallel = joblib.Parallel(jobs if len(missing) > 100 else 1, return_as="generator")
        work = parallel(joblib.delayed(_compute)(function, items[index], paths[index]) for index in missing)
        results.update(zip(missing, track(work, title, len(missing)), strict=True))
    return [results[index] for index in range(len(items))]


def _load(path: Path) -> Arrays | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return dict(stored)
    except OSError, ValueError, EOFError, zipfile.BadZipFile:
        return None


def _compute(function: Callable[[Any], Arrays], item: Any, path: Path) -> Arrays:
    arrays = function(item)
    with suppress(OSError, TimbrelError):  # a full or read-only disk costs only the cache
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(path) as scratch:
            np.savez(scratch, allow_pickle=False, **arrays)
    return arrays


def tone_features(tones: Sequence[Tone], groups: Sequence[str], *, jobs: int = -1) -> dict[str, Floats]:
    """Each group's `(tones, width)` values, of each tone's first 1.2 s from its onset, as the first paper has them."""
    describe = partial(_describe_tone, groups=tuple(groups))
    paths = [tone.path for tone in tones]
    rows = map_cached(describe, paths, key=[*groups, *map(group_class, groups)], jobs=jobs, title="Extracting features")
    return {name: np.concatenate([row[name] for row in rows]) for name in groups}


def _describe_tone(path: Path, groups: tuple[str, ...]) -> Arrays:
    samples = read_audio(path, TONE_RATE)
    if len(samples):
        samples = samples - samples.mean()
        sizes = np.abs(samples)
        samples = samples[max(0, int((sizes > 0.05 * sizes.max()).argmax()) - TONE_RATE // 200) :]
    frames = pad_tones([samples])
    return {name: group_class(name)(HOP).step(frames) for name in groups}
