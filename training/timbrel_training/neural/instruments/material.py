"""The recordings that the network learns from, and their rotation by whole sources."""

import csv
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.labels import INSTRUMENTS, NONE, VOICE
from timbrel_training.neural.bank import SAMPLE_RATE

FOLDS = 3
VOICE_FILES = 200  # of singing, and of speech: more would only slow the start

Form = Literal["tone", "font", "take", "room"]


@dataclass(frozen=True)
class Sound:
    """A recorded tone, a sound font's tone, a continuous take, or a room's impulse response."""

    form: Form
    label: str
    source: str
    samples: Floats
    kind: str = ""
    midi: int | None = None


def _rows(folder: Path, index: str, split: str) -> list[dict[str, str]]:
    with (folder / index).open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row.get("split", "train") == split]
    return [row | {"path": str(folder / row["path"])} for row in rows]


def _listing(data: Path, extras: Path | None, split: str) -> Iterator[tuple[Form, dict[str, str]]]:
    yield from (("tone", row) for row in _rows(data / "tones", "tones.csv", split))
    yield from (("take", row) for row in _rows(data / "performances", "performances.csv", split))
    yield from (("room", row) for row in _rows(data / "rooms", "rooms.csv", split))
    yield from (("take", row | {"source": row["path"]}) for row in _rows(data / "noise", "noise.csv", split))
    singing = [row | {"source": "singing"} for row in _rows(data / "singing", "singing.csv", split)]
    speech = [{"path": str(path), "source": "speech"} for path in sorted((data / "speech").rglob("*.opus"))]
    for rows in (singing, speech) if split == "train" else (singing,):
        yield from (("take", row | {"instrument": VOICE}) for row in rows[:: max(1, len(rows) // VOICE_FILES)])
    if extras:
        yield from (("font", row) for row in _rows(extras, "tones.csv", split))
        yield from (("take", row) for row in _rows(extras, "takes.csv", split))


def read_sounds(data: Path, extras: Path | None = None, *, split: str = "train", every: int = 1) -> list[Sound]:
    """`data` holds tones, performances, rooms, noise, singing and speech; `extras` is what `fonts` and `takes` wrote.

    `every` thins them for a trial.
    """

    def read(form: Form, row: dict[str, str]) -> Sound:
        samples = read_audio(row["path"], SAMPLE_RATE)
        midi = int(row["midi"]) if row.get("midi") else None
        return Sound(form, row.get("instrument", NONE), row.get("source", ""), samples, row.get("kind", ""), midi)

    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda entry: read(*entry), list(_listing(data, extras, split))[::every]))


def rotate(sounds: Sequence[Sound], fold: int) -> tuple[list[Sound], list[Sound]]:
    """Split into sounds to train on and sounds held out. Each recorded instrument is out in exactly one fold."""
    sources = sorted({(s.form, s.label, s.source) for s in sounds if s.form != "font" and s.label in INSTRUMENTS})
    out = set(sources[fold::FOLDS])
    return (
        [sound for sound in sounds if (sound.form, sound.label, sound.source) not in out],
        [sound for sound in sounds if (sound.form, sound.label, sound.source) in out],
    )
