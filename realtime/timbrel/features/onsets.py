"""Cutting a stream into tones: each is shown soon after its onset, and again as more of it arrives."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import hann, mel_filters, power_spectrum
from timbrel.features.framing import Framer
from timbrel.features.tone import TONE_RATE, TONE_SAMPLES

STEP = 0.02
HOP = round(STEP * TONE_RATE)
# A tone is shown when it is this many steps old. After the last, a sound that goes on counts as a new tone.
AGES = (9, 18, 34, TONE_SAMPLES // HOP)
LOOKAHEAD = AGES[0] - 1

_WINDOW = 1024
_BANDS = 24
_HISTORY = TONE_SAMPLES + 4 * HOP

# All in decibels.
SILENCE = -115.0  # against full scale
INAUDIBLE = 60.0  # under the recent peak, a sound is silence
PEAK_FALL = 0.4  # a step
JUMP = 9.0  # a sudden rise this far over a tone's peak is always an onset
FLUX = 3.0  # the mean rise of the bands that marks an onset among other sound
FADED = 30.0  # under its own peak, a tone is over


class Showing(NamedTuple):
    """A tone as far as it has been heard."""

    row: int  # the step that ends it
    age: int  # in steps
    struck: bool  # False if it only continues an earlier sound
    samples: Floats


class OnsetFramer:
    """Takes mono samples at `TONE_RATE`. Only ratios of levels count, so a gain changes nothing."""

    def __init__(self) -> None:
        self._framer = Framer(_WINDOW, HOP)
        self._taper = hann(_WINDOW) / _WINDOW
        self._filters = mel_filters(TONE_RATE, _WINDOW, _BANDS, 45, 8000) > 0
        self._filters = self._filters.astype(np.float32)
        self._pieces: list[Floats] = []
        self._first_sample = 0  # the place in the stream of the first piece
        self._bands = np.full((3, _BANDS), SILENCE, np.float32)
        self._levels = deque([SILENCE] * 2, maxlen=2)
        self._peak = SILENCE
        self._row = 0
        self._start: int | None = None  # the first step of the open tone
        self._struck = False
        self._tone_peak = SILENCE

    def feed(self, samples: Floats) -> tuple[list[bool], list[Showing]]:
        """Whether each completed step is silent, and the showings that fall due in those steps."""
        self._pieces.append(samples.copy())
        frames = self._framer.feed(samples)
        if not len(frames):
            return [], []
        silent, showings = [], []
        for level, flux in zip(*self._measure(frames), strict=True):
            self._peak = max(level, self._peak - PEAK_FALL)
            silent.append(level < max(SILENCE, self._peak - INAUDIBLE))
            self._follow(level, flux, silent[-1])
            self._row += 1
            if self._start is not None and (age := self._row - self._start) in AGES:
                showings.append(Showing(self._row - 1, age, self._struck, self._cut(self._start)))
        if len(self._pieces) > 128 or len(frames) > 16:
            self._join()
        return silent, showings

    def _measure(self, frames: Floats) -> tuple[list[float], list[float]]:
        """Each frame's level, and how far its bands rose over those 40 and 60 ms before."""
        power = np.vecdot(power_spectrum(frames * self._taper)[:, None, :200], self._filters.T[:, :200])
        total = power.sum(axis=1, keepdims=True) + np.float32(1e-14)
        bands = np.concatenate((self._bands, 10 * np.log10(power + 1e-4 * total)))
        self._bands = bands[-3:]
        rises = np.maximum(bands[3:] - np.maximum(bands[1:-2], bands[:-3]), 0)
        return (10 * np.log10(total[:, 0])).tolist(), (rises.sum(axis=1) / _BANDS).tolist()

    def _follow(self, level: float, flux: float, silent: bool) -> None:
        age = math.inf if self._start is None else self._row - self._start
        rise = level - self._levels[0]
        self._levels.append(level)
        jumped = age >= 2 and level > self._tone_peak + JUMP and rise > JUMP
        if silent:
            if age >= AGES[0]:
                self._start = None
        elif self._start is None or jumped or (age >= AGES[1] and flux > FLUX and rise > 0):
            self._start, self._struck, self._tone_peak = self._row, True, level
        elif age >= AGES[-1] or (age >= AGES[1] and level < self._tone_peak - FADED):
            self._start, self._struck, self._tone_peak = self._row, False, level
        elif age < 2 or rise < JUMP or age >= AGES[0]:
            self._tone_peak = max(self._tone_peak, level)

    def _cut(self, start: int) -> Floats:
        self._join()
        begin = max(start - self._struck, 0) * HOP - self._first_sample
        tone = self._pieces[0][begin : self._row * HOP - self._first_sample]
        tone = tone - tone.mean()
        return tone[attack_start(tone[: 3 * HOP]) if self._struck else 0 :][:TONE_SAMPLES]

    def _join(self) -> None:
        samples = np.concatenate(self._pieces) if len(self._pieces) > 1 else self._pieces[0]
        dropped = max(0, self._row * HOP - _HISTORY - self._first_sample)
        self._pieces = [samples[dropped:]]
        self._first_sample += dropped


def attack_start(samples: Floats) -> int:
    """Where the sound rises out of what went before it, less a millisecond."""
    sizes = np.abs(samples)
    before = sizes[: HOP // 4].max(initial=0)
    peak = sizes.max(initial=0)
    if 2 * before >= peak:
        return 0
    return max(0, int((sizes > before + 0.1 * (peak - before)).argmax()) - TONE_RATE // 1000)


def pad_tones(tones: list[Floats]) -> Floats:
    """Frames for the tone groups."""
    frames = np.zeros((len(tones), TONE_SAMPLES), np.float32)
    for frame, tone in zip(frames, tones, strict=True):
        frame[: len(tone)] = tone[:TONE_SAMPLES]
    return frames
