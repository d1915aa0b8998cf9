"""From a few recordings to one labelled stream, in which the sounds start, stop and follow each other."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import soxr

from timbrel.arrays import Floats, Ints
from timbrel.features.waveform import LongWaveform

RATE, FRAME = LongWaveform.sample_rate, LongWaveform.window
UNSURE = -1  # a frame that teaches nothing
SILENT = 1e-9  # power, 90 dB under full scale
PIECE_FRAMES = 50
HOLD_FRAMES, FADE_FRAMES = 4, 10  # after a sound it keeps its label this long, and is surely over after this long
SETTLE_FRAMES = 2  # at a cut, the network has yet to hear the new sound


class Piece(NamedTuple):
    samples: Floats
    targets: Ints  # for each frame, a label's number or UNSURE


def mark(samples: Floats, label: int, none: int) -> Piece:
    """Give the frames that stand out from the recording's background `label`, and its pauses `none`."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    if label == none or not len(frames):
        return Piece(frames.ravel(), np.full(len(frames), label))
    power = frames.var(1)
    floor, peak = np.quantile(power, (0.05, 0.99))
    loud = power > max(SILENT, peak * 10**-3.5, min(floor * 4, peak / 16))
    clock = np.arange(len(frames))
    since = clock - np.maximum.accumulate(np.where(loud, clock, -len(frames) - FADE_FRAMES))
    return Piece(frames.ravel(), np.select([since <= HOLD_FRAMES, since > FADE_FRAMES], [label, none], UNSURE))


def cut(recordings: Sequence[Piece], label: int) -> list[Piece]:
    """Pieces in their order, short enough that a quarter of the label's sound can be held out."""
    sounding = sum(int((recording.targets == label).sum()) for recording in recordings)
    length = max(1, min(PIECE_FRAMES, sounding // 4))
    pieces = []
    for samples, targets in recordings:
        edges = np.linspace(0, len(targets), max(1, round(len(targets) / length)) + 1).astype(int)
        pieces += [Piece(samples[a * FRAME : b * FRAME], targets[a:b]) for a, b in pairwise(edges)]
    return [piece for piece in pieces if len(piece.targets)]


def _coloured(samples: Floats, spread_db: float, slope_db: float, rng: np.random.Generator) -> Floats:
    """Through a random equaliser, which falls by `slope_db` an octave."""
    size = 1 << len(samples).bit_length()
    octaves = np.log2(np.fft.rfftfreq(size, 1 / RATE) + 60)
    decibels = np.interp(octaves, np.arange(6, 14), rng.normal(0, spread_db, 8)) - slope_db * (octaves - 9)
    return np.fft.irfft(np.fft.rfft(samples, size) * 10 ** (decibels / 20))[: len(samples)]


def _hiss(length: int, rng: np.random.Generator) -> Floats:
    noise = _coloured(rng.standard_normal(length), 2, rng.uniform(0, 6), rng)
    return noise / noise.std()


def vary(piece: Piece, rng: np.random.Generator) -> Piece:
    """The piece at another pitch, and as if from another place in the room."""
    speed = 2 ** (rng.uniform(-1, 1) / 12)
    samples = soxr.resample(piece.samples, RATE * speed, RATE, quality="LQ")
    frames = len(samples) // FRAME
    if not frames:
        return piece
    seconds = np.arange(RATE // 2) / RATE
    room = rng.standard_normal(len(seconds)) * np.exp(-seconds / rng.uniform(0.02, 0.12))
    room *= 10 ** rng.uniform(-1.3, 0.1) / np.linalg.norm(room)
    room[0] = 1
    size = 1 << (len(samples) + len(room)).bit_length()
    wet: Floats = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(room, size))[: frames * FRAME]
    wet = _coloured(wet, 2.5, rng.normal(0, 0.7), rng)
    wet = (wet + _hiss(len(wet), rng) * wet.std() * 10 ** rng.uniform(-3, -1)) * 10 ** rng.uniform(-0.7, 0.3)
    places = np.minimum((np.arange(frames) * speed).astype(int), len(piece.targets) - 1)
    return Piece(wet, piece.targets[places])


def splice(pieces: Sequence[Piece], none: int, rng: np.random.Generator) -> Piece:
    """The pieces in a random order, some with a pause of silence or hiss before them."""
    parts = []
    for number, place in enumerate(rng.permutation(len(pieces))):
        piece = pieces[place]
        if number % 3 == 0:
            frames = int(rng.integers(15, 45))
            level = (piece.samples.std() + 1e-3) * 10 ** rng.uniform(-3, -1.3) * (number % 9 > 0)
            parts.append(Piece(_hiss(frames * FRAME, rng) * level, np.where(np.arange(frames) < 5, UNSURE, none)))
        parts.append(
            Piece(piece.samples, np.where(np.arange(len(piece.targets)) < SETTLE_FRAMES, UNSURE, piece.targets))
        )
    samples, targets = zip(*parts, strict=True)
    return Piece(np.concatenate(samples, dtype=np.float32), np.concatenate(targets))
