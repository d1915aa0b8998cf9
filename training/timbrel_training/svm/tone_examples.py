"""Examples for a model of tones, cut by the framer that cuts them live."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.features.extractor import step_groups
from timbrel.features.onsets import AGES, HOP, OnsetFramer, Showing, pad_tones
from timbrel.features.registry import group_class
from timbrel.features.tone import TONE_RATE
from timbrel.labels import NONE
from timbrel_training.augmentation import Augmenter
from timbrel_training.corpora.tones import Tone
from timbrel_training.extraction import Arrays, map_cached
from timbrel_training.svm.examples import Examples

EXCERPT = 2 * TONE_RATE
LEAD_IN = 5 * HOP
AUDIBLE = 10 ** (-28 / 10)  # under this share of an excerpt's peak power, added noise may be all that is heard
SHOWINGS = 4  # kept of each version
BACKGROUNDS = 20  # in one job


@dataclass(frozen=True)
class _Job:
    path: Path | None  # None for noise alone
    copies: int
    seed: int


def tone_examples(
    tones: Sequence[Tone],
    labels: Sequence[str],
    groups: Sequence[str],
    augmenter: Augmenter,
    *,
    copies: int,
    seed: int,
    jobs: int,
) -> Examples:
    """Rows of each recording as it is, of its augmented copies, and of noise for `none`."""
    work = [
        _Job(
            tone.path,
            count,
            zlib.crc32(f"{seed} {tone.source if tone.source != str(tone.path) else ''} {tone.path.name}".encode()),
        )
        for tone, count in zip(tones, _share_out(tones, copies, seed), strict=True)
    ]
    versions = len(work) + sum(job.copies for job in work)
    backgrounds = max(6, round(versions / max(len(labels) - 1, 3) / BACKGROUNDS))
    work += [_Job(None, BACKGROUNDS, seed * 100_000 + index) for index in range(backgrounds)]
    key = [*groups, *map(group_class, groups), OnsetFramer, Augmenter, augmenter, *augmenter.rooms, *augmenter.noises]
    function = partial(_extract, groups=tuple(groups), augmenter=augmenter)
    results = map_cached(function, work, key=key, jobs=jobs, title="Extracting features")

    counts = [len(result["rows"]) for result in results]
    classes = np.repeat([labels.index(name) for name in [tone.label for tone in tones] + [NONE] * backgrounds], counts)
    _, sides = np.unique([*validation_sides(tones), *(f"noise {n}" for n in range(backgrounds))], return_inverse=True)
    rows, stages = (np.concatenate([result[name] for result in results]) for name in ("rows", "stages"))
    return Examples(rows, classes, np.repeat(sides, counts), classes * (len(AGES) + 1) + stages)


def lone_source_labels(tones: Sequence[Tone]) -> set[str]:
    sources = Counter(label for label, _ in {(tone.label, tone.source) for tone in tones})
    return {label for label, count in sources.items() if count == 1}


def validation_sides(tones: Sequence[Tone]) -> list[str]:
    """A tone's source, or its file where the class has one source and so none to hold out."""
    lone = lone_source_labels(tones)
    return [str(tone.path) if tone.label in lone else tone.source for tone in tones]


def _share_out(tones: Sequence[Tone], copies: int, seed: int) -> list[int]:
    """More copies for small classes and small sources: what is learnt should hold for instruments, not for files."""
    sizes = Counter((tone.label, tone.source) for tone in tones)
    weights = np.array([sizes[tone.label, tone.source] ** -0.7 for tone in tones])
    _, classes = np.unique([tone.label for tone in tones], return_inverse=True)
    weights /= np.bincount(classes, weights)[classes]
    wanted = np.minimum(copies * weights / weights.mean(), 8 * copies)
    return (wanted + np.random.default_rng(seed).random(len(tones))).astype(int).tolist()


def _extract(job: _Job, groups: tuple[str, ...], augmenter: Augmenter) -> Arrays:
    rng = np.random.default_rng(job.seed)
    showings: list[Showing] = []
    if job.path is None:
        for copy in range(job.copies):
            noise = (augmenter.machine if copy % 2 else augmenter.background)(2.2, TONE_RATE, rng)
            showings += _some(OnsetFramer().feed(noise)[1], rng)
    else:
        excerpts = _excerpts(read_audio(job.path, TONE_RATE))
        # A long recording earns more versions than a single tone, though not in proportion.
        for copy in range(round((job.copies + 1) * len(excerpts) ** 0.5)):
            excerpt = excerpts[rng.integers(len(excerpts))]
            showings += _some(_show(excerpt, augmenter if copy and job.copies else None, rng), rng)
    steps = [group_class(name)(HOP) for name in groups]
    rows = [step_groups(steps, pad_tones([showing.samples])) for showing in showings]
    stages = [AGES.index(showing.age) if showing.struck else len(AGES) for showing in showings]
    return {"rows": np.concatenate([step_groups(steps, pad_tones([])), *rows]), "stages": np.array(stages, int)}


def _excerpts(samples: Floats) -> list[Floats]:
    """The pieces of a recording in which its sound is heard."""
    pieces = np.array_split(samples, max(1, round(len(samples) / EXCERPT)))
    powers = [float(piece.var()) if len(piece) else 0.0 for piece in pieces]
    return [piece for piece, power in zip(pieces, powers, strict=True) if power > AUDIBLE * max(powers)]


def _show(excerpt: Floats, augmenter: Augmenter | None, rng: np.random.Generator) -> list[Showing]:
    clean = np.pad(excerpt - excerpt.mean(), (LEAD_IN + int(rng.integers(HOP)), (AGES[0] + 2) * HOP))
    version, stretch = augmenter(clean, TONE_RATE, rng) if augmenter else (clean, 1.0)
    powers = np.square(clean[: len(clean) // HOP * HOP]).reshape(-1, HOP).mean(axis=1)

    def audible(showing: Showing) -> bool:
        start = round((showing.row + 1 - showing.age) / stretch)
        return bool(powers[start : start + 4].max(initial=0) > AUDIBLE * powers.max())

    return list(filter(audible, OnsetFramer().feed(version)[1]))


def _some(showings: list[Showing], rng: np.random.Generator) -> list[Showing]:
    return [showings[index] for index in rng.permutation(len(showings))[:SHOWINGS]]
