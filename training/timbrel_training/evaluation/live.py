"""Playing a recording to a model as a microphone would, in a room and with noise if asked."""

from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.file import FileSource
from timbrel.events import LabelEvent
from timbrel.labels import NONE
from timbrel.recognize.model import Model
from timbrel.recognize.recognizer import Recognizer
from timbrel_training.augmentation import add_noise, convolve, load_room, load_sound, rms

CHUNK_SECONDS = 0.02


@dataclass(frozen=True)
class Conditions:
    """Recordings take the rooms and the noises in turn, so a score has no luck in it."""

    rooms: tuple[Path, ...] = ()
    noises: tuple[Path, ...] = ()
    snr: float = 20.0

    def __str__(self) -> str:
        parts = [f"{len(self.rooms)} rooms"] * bool(self.rooms) + [f"noise {self.snr:g} dB down"] * bool(self.noises)
        return " and ".join(parts) or "clean"

    def apply(self, samples: Floats, sample_rate: int, turn: int, padding: float = 0.0) -> Floats:
        """The samples under these conditions, with `padding` seconds before and after them."""
        level, pad = rms(samples), round(padding * sample_rate)
        samples = np.pad(samples, pad)
        if self.rooms and len(samples):
            wet = convolve(samples, load_room(self.rooms[turn % len(self.rooms)], sample_rate))
            samples = wet * np.float32(rms(samples) / max(rms(wet), 1e-12))
        if self.noises:
            noise = load_sound(self.noises[turn % len(self.noises)], sample_rate)
            samples = add_noise(samples, noise, self.snr, start=turn * sample_rate, level=level)
        return samples


CLEAN = Conditions()


@dataclass(frozen=True)
class Hearing:
    events: list[LabelEvent]
    clocks: list[float]  # how much audio had been fed when each event came out
    posteriors: Floats

    def label_at(self, time: float) -> str:
        place = bisect_right(self.events, time, key=lambda event: event.time)
        return self.events[place - 1].label if place else NONE


def read_native(path: Path) -> tuple[Floats, int]:
    with FileSource(path) as source:
        return np.concatenate([np.empty(0, np.float32), *source]), source.sample_rate


def hear(model: Model, samples: Floats, sample_rate: int) -> Hearing:
    """What a `Recognizer` makes of the samples, fed in 20 ms chunks."""
    recognizer = Recognizer(model, sample_rate)
    chunk = round(CHUNK_SECONDS * sample_rate)
    events: list[LabelEvent] = []
    clocks: list[float] = []
    rows = [np.empty((0, len(model.info.labels)), np.float32)]
    for start in range(0, len(samples), chunk):
        rows.append(recognizer.stream.feed(samples[start : start + chunk]))
        events += recognizer.decode(rows[-1])
        clocks += [min(start + chunk, len(samples)) / sample_rate] * (len(events) - len(clocks))
    rows.append(recognizer.stream.flush())
    events += recognizer.decode(rows[-1]) + recognizer.flush()
    clocks += [len(samples) / sample_rate] * (len(events) - len(clocks))
    return Hearing(events, clocks, np.concatenate(rows))
