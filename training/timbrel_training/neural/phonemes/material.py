"""The audio that the phoneme networks learn from, decoded and sorted by its use."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.formats.spans import Span
from timbrel.labels import NONE, PHONE_LABELS
from timbrel_training.corpora.index import TRAIN, audio_files, in_split, read_index, read_sounds
from timbrel_training.corpora.singing import Take, read_singing
from timbrel_training.corpora.tones import read_tones
from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.phonemes.vocoder import HOP

LONGEST_PIECE = 30 * SAMPLE_RATE  # what Whisper transcribes at once
MELODIC = ("violin", "cello", "flute", "clarinet", "saxophone", "trumpet", "trombone", "organ")

Pieces = dict[str, Floats]


@dataclass(frozen=True)
class Labelled:
    """Audio, and for each 10 ms the weight of each label. A row that sums to less than 1 counts for less."""

    audio: Floats
    targets: Floats


@dataclass
class Material:
    singing: list[Labelled] = field(default_factory=list)
    speech: list[Labelled] = field(default_factory=list)
    songs: Pieces = field(default_factory=dict)  # full mixes, with no lyrics or times
    bands: Pieces = field(default_factory=dict)  # music thought to have no voice
    leads: list[Floats] = field(default_factory=list)
    noises: list[Floats] = field(default_factory=list)
    rooms: list[Floats] = field(default_factory=list)


def read_material(data: Path, music: Path) -> Material:
    """The train splits of the corpora in `data`, and a folder of more instrumental `music`."""
    clips = [row for row in read_index(data / "clips")[1] or [] if row["split"] == TRAIN]
    vocal = [Path(row["path"]) for row in clips if row["vocals"] != "none"]
    instrumental = [Path(row["path"]) for row in clips if row["vocals"] == "none"]
    played = [tone for tone in in_split(read_tones(data / "performances"), TRAIN) if tone.label != "drums"]
    tones = [tone for tone in in_split(read_tones(data / "tones"), TRAIN) if tone.label in MELODIC]
    return Material(
        singing=read_labelled(in_split(read_singing(data / "singing"), TRAIN)),
        speech=read_labelled(read_singing(data / "speech")),
        songs=_pieces(vocal),
        bands=_pieces(instrumental + audio_files(music)),
        leads=decode(tone.path for tone in played) + _melodies(decode(tone.path for tone in tones)),
        noises=decode(read_sounds(data / "noise")),
        rooms=decode(read_sounds(data / "rooms")),
    )


def decode(paths: Iterable[Path]) -> list[Floats]:
    return list(Parallel(n_jobs=-1, prefer="threads")(delayed(read_audio)(path, SAMPLE_RATE) for path in paths))


def read_labelled(takes: list[Take]) -> list[Labelled]:
    sounds = decode(take.path for take in takes)
    return [Labelled(audio, span_targets(take.phones, audio)) for take, audio in zip(takes, sounds, strict=True)]


def span_targets(spans: Iterable[Span], audio: Floats) -> Floats:
    """Rows outside every span stay zero, and teach nothing."""
    targets = np.zeros((len(audio) // HOP, len(PHONE_LABELS)), np.float16)
    for start, end, label in spans:
        rows = slice(round(start * SAMPLE_RATE / HOP), round(end * SAMPLE_RATE / HOP))
        targets[rows] = np.equal(PHONE_LABELS, label or NONE)
    return targets


def _pieces(paths: list[Path]) -> Pieces:
    pieces = {}
    for path, audio in zip(paths, decode(paths), strict=True):
        count = max(1, -(-(len(audio) - SAMPLE_RATE) // LONGEST_PIECE))
        for number, piece in enumerate(np.array_split(audio, count)):
            pieces[f"{path.parent.name}.{path.stem}.{number}"] = piece[:LONGEST_PIECE]
    return pieces


def _melodies(tones: list[Floats]) -> list[Floats]:
    """Lines of notes drawn from neighbours in the index, which mostly come from one instrument."""
    rng = np.random.default_rng(0)
    melodies = []
    for first in range(0, len(tones), 6):
        near = tones[first : first + 14]
        notes = [
            near[pick][: round(SAMPLE_RATE * 2 ** rng.uniform(-2.5, 0.7))] for pick in rng.integers(len(near), size=24)
        ]
        melodies.append(
            np.concatenate([note * np.linspace(len(note) / 400, 0, len(note)).clip(max=1) for note in notes])
        )
    return melodies
