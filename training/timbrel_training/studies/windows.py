"""The second paper's examples: one window in the middle of each phoneme, alone or mixed, raw or preprocessed."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel.features.extractor import Extractor
from timbrel.features.registry import group_class
from timbrel.features.sinusoidal import SAMPLE_RATE, WINDOW, keep_harmonics
from timbrel_training.corpora.index import audio_files, read_index
from timbrel_training.corpora.phones import paper_class
from timbrel_training.corpora.singing import Take
from timbrel_training.extraction import fingerprint
from timbrel_training.studies.runner import Job, Result, Runner

STEP = 0.02
LEAD_FRAMES = 5  # 100 ms for the ear models to settle in
MARGIN = WINDOW // 2  # for the preprocessing's own window
CENTRE = MARGIN + round((LEAD_FRAMES + 0.5) * STEP * SAMPLE_RATE)
LENGTH = CENTRE + 512 + MARGIN
RESAMPLER_SECONDS = 0.004
LONGEST_WINDOW = 0.1  # seconds
WINDOWS_A_JOB = 64
MOST_BACKINGS, BACKING_SECONDS = 60, 15

# One simulation of an ear gives both of its sets.
JOINT_GROUPS = {"seneff": ("seneff-mr", "seneff-alsd"), "detailed": ("detailed-mr", "detailed-alsd")}
ALONE, MIXED, PREPROCESSED = "unaccompanied", "mixed", "+sinusoidal"


@dataclass(frozen=True)
class Window:
    path: Path
    time: float
    label: str
    song: str
    split: str


def midpoints(takes: Sequence[Take]) -> list[Window]:
    return [
        Window(take.path, (span.start + span.end) / 2, label, take.song, take.split)
        for take in takes
        for span in take.spans
        if (label := paper_class(span.label))
    ]


def joined(groups: Sequence[str]) -> list[str]:
    """The same features from the fewest groups."""
    joints = {part: joint for joint, parts in JOINT_GROUPS.items() if set(parts) <= set(groups) for part in parts}
    return list(dict.fromkeys(joints.get(group, group) for group in groups))


def check_groups(groups: Sequence[str]) -> None:
    for name in groups:
        if group_class(name).window > LONGEST_WINDOW * group_class(name).sample_rate:
            raise TimbrelError(f"the window of feature group {name} is too long for a phoneme")


def find_backings(data: Path, seed: int) -> list[Path]:
    """Music to mix in, in random order. If its index has a `vocals` column, only the rows that say none or no."""
    folder, rows = read_index(data)
    if rows is None:
        paths = audio_files(folder)
    else:
        paths = [Path(row["path"]) for row in rows if row.get("vocals", "").lower() in ("", "none", "no", "0", "false")]
    if not paths:
        raise TimbrelError(f"{data} has no instrumental audio to use as accompaniment")
    return [paths[index] for index in np.random.default_rng(seed).permutation(len(paths))[:MOST_BACKINGS]]


def window_features(
    runner: Runner, windows: Sequence[Window], trained: int, groups: Sequence[str], backings: Sequence[Path], seed: int
) -> dict[str, dict[str, Floats]]:
    """By condition and group, `(windows, width)`. Those from `trained` on are mixed with other music."""
    pools = (backings[len(backings) // 3 :], backings[: max(len(backings) // 3, 1)])
    code = fingerprint(_describe, keep_harmonics, *map(group_class, groups), *backings)
    read_take, read_backing = lru_cache(1)(partial(read_audio, sample_rate=SAMPLE_RATE)), cache(_read_backing)

    def load(path: Path, times: list[float], pool: Sequence[Path], own_seed: int) -> tuple[Any, ...]:
        rng = np.random.default_rng(own_seed)
        voice = _cut(read_take(path), times, path)
        music = None
        if pool:
            backing = read_backing(pool[int(rng.integers(len(pool)))])
            starts = rng.integers(len(backing), size=(len(times), 1))
            # As loud as the take's phonemes are on average: 0 dB.
            music = backing.take(starts + np.arange(LENGTH), mode="wrap") * voice[:, CENTRE - 512 : CENTRE + 512].std()
        return voice, music, groups, own_seed

    jobs = []
    for (path, tested), run in groupby(enumerate(windows), lambda item: (item[1].path, item[0] >= trained)):
        times = [window.time for _, window in run]
        for start in range(0, len(times), WINDOWS_A_JOB):
            some = times[start : start + WINDOWS_A_JOB]
            own_seed = zlib.crc32(f"{seed} {path.name} {some}".encode())
            about = code, fingerprint(path), some, tested, own_seed
            jobs.append(Job(_describe, about, partial(load, path, some, pools[tested], own_seed), len(some)))
    results = runner.run("Features", None, jobs)
    voices = (ALONE, MIXED) if backings else (ALONE,)
    return {
        condition: {group: np.concatenate([result[f"{condition} {group}"] for result in results]) for group in groups}
        for condition in (voice + suffix for voice in voices for suffix in ("", PREPROCESSED))
    }


def _read_backing(path: Path) -> Floats:
    """The middle of a piece, at an RMS of 1."""
    music = read_audio(path, SAMPLE_RATE)
    music = music[max(len(music) - BACKING_SECONDS * SAMPLE_RATE, 0) // 2 :][: BACKING_SECONDS * SAMPLE_RATE]
    if not len(music) or music.std() == 0:
        raise TimbrelError(f"the accompaniment {path} is silent")
    return (music - music.mean()) / music.std()


def _cut(samples: Floats, times: Sequence[float], path: Path) -> Floats:
    centres = np.round(np.multiply(times, SAMPLE_RATE)).astype(int)
    if centres.max() > len(samples) + MARGIN:
        raise TimbrelError(f"{path} lasts {len(samples) / SAMPLE_RATE:.1f} s, but has a phone at {max(times):.1f} s")
    return np.pad(samples, (CENTRE, LENGTH))[centres[:, None] + np.arange(LENGTH)]


def _describe(_: None, voice: Floats, music: Floats | None, groups: Sequence[str], seed: int) -> Result:
    sounds = {ALONE: voice} if music is None else {ALONE: voice, MIXED: voice + music}
    sounds |= {name + PREPROCESSED: np.array(list(map(keep_harmonics, rows))) for name, rows in sounds.items()}
    result: Result = {}
    for condition, rows in sounds.items():
        for group in joined(groups):
            values = np.array([_middle_frame(row, group, seed + index) for index, row in enumerate(rows)])
            parts = (group,) if group in groups else JOINT_GROUPS[group]
            edges = np.cumsum([group_class(part).width for part in parts])
            result |= zip((f"{condition} {part}" for part in parts), np.split(values, edges, axis=1), strict=False)
    return result


def _middle_frame(samples: Floats, group: str, seed: int) -> Floats:
    """The frame that the live path makes around `CENTRE`. Nothing later is simulated."""
    reach = max(group_class(group).window / group_class(group).sample_rate, STEP) / 2 + RESAMPLER_SECONDS
    extractor = Extractor([group], SAMPLE_RATE, STEP, seed)
    return extractor.feed(samples[MARGIN : CENTRE + round(reach * SAMPLE_RATE)])[LEAD_FRAMES]
