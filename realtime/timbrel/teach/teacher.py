"""Teaching: hold some audio out, fit, score on what was held out, then fit on everything."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.audio.file import read_audio
from timbrel.audio.resample import resample
from timbrel.audio.samples import to_mono
from timbrel.errors import TimbrelError
from timbrel.features.embedding import embedder
from timbrel.files import StrPath, check_output
from timbrel.labels import NONE
from timbrel.recognize.decoder import new_decoder
from timbrel.recognize.metadata import ModelInfo
from timbrel.recognize.model import shipped_models
from timbrel.teach.head import Head
from timbrel.teach.reel import FRAME, RATE, UNSURE, Piece, cut, mark, splice, vary

MOST_LABELS = 40
LONGEST_NAME = 60
LONGEST_FILE = 30 * 60  # seconds
LEAST_SOUND = 2.0  # seconds for each label
HELD_OUT = 0.25
STUDY_SECONDS = 400  # how much audio, varied copies included, the network hears; this bounds the time taken
MOST_COPIES = 5

Recording = StrPath | Floats


@dataclass(frozen=True)
class Lesson:
    """How a model did on audio that it had not learnt from.

    `heard[name][answer]` is the share of that name's sounding time which got that answer.
    """

    heard: dict[str, dict[str, float]]
    seconds: dict[str, float]  # of each name's sound, in all

    @property
    def accuracy(self) -> float:
        return float(np.mean([answers[name] for name, answers in self.heard.items()]))


def check_names(names: Iterable[str]) -> None:
    names = list(names)
    for name in names:
        if not name.strip() or not name.isprintable() or len(name) > LONGEST_NAME:
            raise TimbrelError(f"{name!r:.80} is no name for a sound: use 1 to {LONGEST_NAME} printable characters")
    if not 0 < len(set(names) - {NONE}) <= MOST_LABELS:
        raise TimbrelError(f"teach between 1 and {MOST_LABELS} sounds, besides `{NONE}`")


def check_sound(name: str, recordings: Sequence[Floats]) -> float:
    """The seconds of sound in mono recordings at `RATE`; refuses too few."""
    marked = [mark(samples, 0, 0 if name == NONE else 1) for samples in recordings]
    seconds = sum(int((piece.targets == 0).sum()) for piece in marked) * FRAME / RATE
    if seconds < LEAST_SOUND:
        raise TimbrelError(f"{name} has only {seconds:.1f} s of sound; give it at least {LEAST_SOUND:g} s, or best 20")
    return seconds


def teach(
    sounds: Mapping[str, Recording | Sequence[Recording]],
    output: StrPath,
    *,
    sample_rate: int = RATE,
    channel: int | None = None,
) -> Lesson:
    """Write a model that tells the named sounds apart. Each has arrays at `sample_rate`, or files.

    Pauses are learnt as `none`; recordings under that name add sounds to ignore. `channel` picks one of each file.
    """
    check_names(sounds)
    listed = {
        name: [own] if isinstance(own, str | PathLike | np.ndarray) else list(own) for name, own in sounds.items()
    }
    check_output(output, inputs=[one for own in listed.values() for one in own if not isinstance(one, np.ndarray)])
    network = embedder(shipped_models()["instruments"])
    labels = [*(name for name in listed if name != NONE), NONE]
    seconds, learnt, held = {}, [], []
    for name, own in listed.items():
        recordings = [_read(one, sample_rate, channel) for one in own]
        seconds[name] = check_sound(name, recordings)
        first, last = _split(recordings, labels.index(name), len(labels) - 1, STUDY_SECONDS / len(listed) / 1.5)
        learnt += first
        held += last
    info = replace(
        network.info,
        labels=labels,
        priors=[1 / len(labels)] * len(labels),
        decoder={"kind": "ensemble"},
        summary=f"Taught: {', '.join(labels[:-1])}.",
    )

    rng = np.random.default_rng(0)
    total = sum(len(piece.samples) for piece in learnt + held) / RATE
    copies = int(np.clip(STUDY_SECONDS / total - 1, 1, MOST_COPIES))

    def hear(pieces: list[Piece]) -> tuple[Floats, Ints]:
        reel = splice(pieces, len(labels) - 1, rng)
        return network.embed(reel.samples), reel.targets

    def copies_of(pieces: list[Piece]) -> list[Piece]:
        return [vary(piece, rng) for piece in pieces for _ in range(copies)]

    study, exam = hear(learnt + copies_of(learnt)), hear(held)
    answers = _answers(_fit([study], len(labels))(exam[0]), info)
    heard = {name: _tally(answers[exam[1] == labels.index(name)], labels) for name in listed}
    _fit([study, exam, hear(copies_of(held))], len(labels)).save(output, network.path, info)
    return Lesson(heard, seconds)


def _read(recording: Recording, sample_rate: int, channel: int | None) -> Floats:
    if isinstance(recording, np.ndarray):
        return resample(to_mono(recording), sample_rate, RATE)
    return read_audio(recording, RATE, channel=channel, max_seconds=LONGEST_FILE)


def _split(recordings: Sequence[Floats], label: int, none: int, most_seconds: float) -> tuple[list[Piece], list[Piece]]:
    """Pieces to learn from, and the last of the sound, to hold out. Long recordings are thinned evenly."""
    pieces = cut([mark(samples, label, none) for samples in recordings], label)
    sounding = [piece for piece in pieces if (piece.targets == label).any()]
    pauses = [piece for piece in pieces if not (piece.targets == label).any()]
    kept = max(4, round(len(sounding) * most_seconds * RATE / sum(len(piece.samples) for piece in sounding)))
    sounding = [sounding[place] for place in np.unique(np.linspace(0, len(sounding) - 1, kept).astype(int))]
    counts = np.cumsum([(piece.targets == label).sum() for piece in sounding])
    edge = max(1, int(np.searchsorted(counts, (1 - HELD_OUT) * counts[-1], side="right")))
    return sounding[:edge] + pauses[: edge // 4 + 1], sounding[edge:]


def _fit(parts: Sequence[tuple[Floats, Ints]], labels: int) -> Head:
    rows, targets = map(np.concatenate, zip(*parts, strict=True))
    return Head.fit(rows[targets != UNSURE], targets[targets != UNSURE], labels)


def _answers(posteriors: Floats, info: ModelInfo) -> Ints:
    """The label in force at each frame, as `listen` would report it."""
    decoder = new_decoder(info)
    answers = np.full(len(posteriors), info.labels.index(NONE))
    for event in decoder.decode(posteriors) + decoder.flush():
        answers[round(event.time / info.step) :] = info.labels.index(event.label)
    return answers


def _tally(answers: Ints, labels: Sequence[str]) -> dict[str, float]:
    shares = np.bincount(answers, minlength=len(labels)) / max(1, len(answers))
    return dict(zip(labels, shares.tolist(), strict=True))
