"""Examples for a model of phonemes: frames with their neighbours, as the live path makes them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel.features.extractor import extract
from timbrel.features.registry import group_class
from timbrel.formats.spans import Span
from timbrel.labels import NONE, PHONE_LABELS
from timbrel_training.augmentation import Augmenter
from timbrel_training.corpora.singing import Take
from timbrel_training.extraction import Arrays, map_cached
from timbrel_training.svm.examples import Examples

STEP = 0.02
CONTEXT = 9
LOOKAHEAD = 2  # of the context's frames, this many come after the one that is labelled
PARTS = 3  # a phone's start, middle and end
BACKGROUNDS = 8  # in one job
BACKGROUND_SECONDS = 3.0
LABEL_SLACK = 1.0  # seconds by which labels may outlast their audio


@dataclass(frozen=True)
class _Job:
    path: Path | None  # None for noise alone
    phones: tuple[Span, ...]
    copies: int
    seed: int


def phone_examples(
    takes: Sequence[Take], groups: Sequence[str], augmenter: Augmenter, *, copies: int, seed: int, jobs: int
) -> Examples:
    """Rows of each take as it is, of its augmented copies, and of noise. Classes count in `PHONE_LABELS`."""
    work = [
        _Job(take.path, tuple(take.phones), count, zlib.crc32(f"{seed} {take.song} {take.path.name}".encode()))
        for take, count in zip(takes, _share_out(takes, copies, seed), strict=True)
    ]
    phones = sum(len(job.phones) * (job.copies + 1) for job in work)
    backgrounds = max(6, phones // 1500)
    noise = (Span(0, BACKGROUND_SECONDS, NONE),)
    work += [_Job(None, noise, BACKGROUNDS, seed * 100_000 + index) for index in range(backgrounds)]
    key = [*groups, *map(group_class, groups), Augmenter, augmenter, *augmenter.rooms, *augmenter.noises]
    function = partial(_extract, groups=tuple(groups), augmenter=augmenter)
    results = map_cached(function, work, key=key, jobs=jobs, title="Extracting features")

    _, sides = np.unique([*validation_sides(takes), *(f"noise {n}" for n in range(backgrounds))], return_inverse=True)
    rows, kinds = (np.concatenate([result[name] for result in results]) for name in ("rows", "kinds"))
    return Examples(rows, kinds // PARTS, np.repeat(sides, [len(result["rows"]) for result in results]), kinds)


def validation_sides(takes: Sequence[Take]) -> list[str]:
    """A take's song, or its file where there is one song and so none to hold out."""
    several = len({take.song for take in takes}) > 1
    return [take.song if several else str(take.path) for take in takes]


def take_weights(takes: Sequence[Take]) -> Floats:
    """1 for singing, and less for a take of short phones: speech has so many that it would drown the singing."""
    phones = [[span.end - span.start for span in take.phones if span.label != NONE] for take in takes]
    return np.array([min(1.0, (np.mean(lengths) / 0.14) ** 4) if lengths else 1.0 for lengths in phones])


def _share_out(takes: Sequence[Take], copies: int, seed: int) -> list[int]:
    return (copies * take_weights(takes) + np.random.default_rng(seed).random(len(takes))).astype(int).tolist()


def _extract(job: _Job, groups: tuple[str, ...], augmenter: Augmenter) -> Arrays:
    rng = np.random.default_rng(job.seed)
    rate = max(group_class(name).sample_rate for name in groups)

    def sample(samples: Floats, stretch: float, density: float) -> tuple[Floats, np.ndarray]:
        rows = extract(samples, rate, groups, step=STEP, seed=job.seed, context=CONTEXT)[LOOKAHEAD:]
        frames, kinds = _choose_frames(job.phones, stretch, density, rng)
        return rows[frames[frames < len(rows)]], kinds[frames < len(rows)]

    if job.path is None:
        parts = [sample(augmenter.background(BACKGROUND_SECONDS, rate, rng), 1, 2.5) for _ in range(job.copies)]
        parts.append(sample(np.zeros(round(BACKGROUND_SECONDS * rate), np.float32), 1, 1))
    else:
        clean = read_audio(job.path, rate)
        sung_until = max((span.end for span in job.phones if span.label != NONE), default=0)
        if sung_until > len(clean) / rate + LABEL_SLACK:
            raise TimbrelError(f"{job.path} lasts {len(clean) / rate:.1f} s, but its labels run to {sung_until:.1f} s")
        clean = np.pad(clean, (0, rate // 5))
        parts = [sample(clean, 1, 0.5), *(sample(*augmenter(clean, rate, rng), 0.5) for _ in range(job.copies))]
    return {"rows": np.concatenate([rows for rows, _ in parts]), "kinds": np.concatenate([kinds for _, kinds in parts])}


def _choose_frames(
    phones: Sequence[Span], stretch: float, density: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Frames at random within each phone, by the root of its length, since neighbours say much the same."""
    starts, ends = (np.array([span[side] for span in phones]) * stretch / STEP for side in (0, 1))
    classes = np.array([PHONE_LABELS.index(span.label) for span in phones], int)
    counts = (density * np.sqrt(ends - starts) + rng.random(len(phones))).astype(int)
    owners = np.repeat(np.arange(len(phones)), counts)
    places = rng.beta(1.5, 1.5, len(owners))
    frames = (starts[owners] + places * (ends - starts)[owners]).astype(int)
    return frames, classes[owners] * PARTS + np.minimum(places * PARTS, PARTS - 1).astype(int)
