"""Checking samples, and mixing any wiring of channels down to one."""

from math import inf
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError

MIN_SAMPLE_RATE, MAX_SAMPLE_RATE = 4_000, 384_000
MAX_CHANNELS = 64

OPPOSED_CORRELATION = -0.6  # below this, a channel is wired in opposite phase to the loudest
IDLE_POWER = 0.01  # below this share of the loudest channel's power, a channel does not lower the mix
FIRST_REVIEW, SLOWEST_REVIEW = 128, 16_384  # samples between looks at the wiring
PROBES = 256  # samples that one look reads, at most


def check_sample_rate(rate: object) -> int:
    """`rate` as an int, if it is one that audio can have."""
    if not isinstance(rate, Real) or rate < MIN_SAMPLE_RATE or not rate <= MAX_SAMPLE_RATE or float(rate) % 1:
        raise TimbrelError(
            f"the sample rate must be a whole number from {MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE} Hz, not {rate!r:.40}"
        )
    return int(float(rate))


def check_channel(channel: int | None, channels: int, *, name: str = "the audio") -> None:
    if channel is not None and not 1 <= channel <= channels:
        raise TimbrelError(f"there is no channel {channel}: {name} has {channels}, counted from 1")


def as_float32(samples: ArrayLike) -> Floats:
    """Finite float32 samples, `(n,)` or `(n, channels)`. Integer PCM is scaled to the range -1 to 1."""
    try:
        array = np.asarray(samples)
    except ValueError as error:
        raise TimbrelError("samples must have the shape (n,) or (n, channels)") from error
    if array.dtype != np.float32:
        array = _convert(array)
    if array.ndim != 1 and (array.ndim != 2 or not 1 <= array.shape[1] <= MAX_CHANNELS):
        raise TimbrelError(f"samples must have the shape (n,) or (n, channels), not {array.shape}")
    flat = array.ravel("K")
    if not np.vdot(flat, flat) < inf:
        raise TimbrelError("the audio holds NaN or infinite samples")
    return array


def _convert(array: np.ndarray) -> Floats:
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "f" or (kind == "i" and size == 8):  # no PCM has 64-bit integers: these are plain numbers
        with np.errstate(over="ignore"):
            return array.astype(np.float32)
    if kind not in "iu":
        raise TimbrelError(f"samples must be an array of numbers, not {array.dtype.name}")
    scaled = array.astype(np.float32) * np.float32(2.0 ** (1 - 8 * size))
    return scaled - 1 if kind == "u" else scaled


class Downmixer:
    """Checks a stream's samples and averages its channels, or picks `channel`, counted from 1.

    A plain mean loses a signal that is wired in opposite phase, and weakens one beside silent channels. So the
    weights follow the covariance of what has been heard. They change only at fixed places in the stream, which
    keeps the result the same for any chunking.
    """

    def __init__(self, channel: int | None = None) -> None:
        self.channel = channel
        self._weights: list[float] = []

    def feed(self, samples: ArrayLike) -> Floats:
        """Mono float32 samples, as many as came in."""
        array = as_float32(samples)
        channels = 1 if array.ndim == 1 else array.shape[1]
        check_channel(self.channel, channels)
        if array.ndim == 1:
            return array
        if channels == 1 or self.channel:
            return np.ascontiguousarray(array[:, (self.channel or 1) - 1])
        if channels != len(self._weights):
            self._start(channels)
        mono = np.empty(len(array), np.float32)
        done = 0
        while done < len(array):
            part = array[done : done + self._interval - self._position]
            self._mix(part, mono[done : done + len(part)])
            self._observe(part)
            done += len(part)
        return mono

    def _start(self, channels: int) -> None:
        self._weights = [1 / channels] * channels
        self._covariance = np.zeros((channels, channels))
        self._probes: list[Floats] = []
        self._interval, self._position = FIRST_REVIEW, 0

    def _mix(self, part: Floats, mono: Floats) -> None:
        np.multiply(part[:, 0], self._weights[0], out=mono)
        for channel in range(1, len(self._weights)):
            mono += part[:, channel] * self._weights[channel]

    def _observe(self, part: Floats) -> None:
        stride = self._interval // PROBES | 1
        self._probes.append(part[-self._position % stride :: stride].astype(np.float64, order="C"))
        self._position += len(part)
        if self._position == self._interval:
            self._review(np.concatenate(self._probes))
            self._probes, self._position = [], 0

    def _review(self, probes: Floats) -> None:
        if (probes == probes[0]).all():  # silence says nothing of the wiring, so stay alert for the first sound
            self._interval = max(self._interval, 2 * FIRST_REVIEW)
            return
        probes = probes - probes.mean(axis=0)
        self._covariance += probes.T @ probes * (self._interval / len(probes))
        power = self._covariance.diagonal()
        loudest = power.argmax()
        opposed = self._covariance[loudest] < OPPOSED_CORRELATION * np.sqrt(power * power[loudest])
        active = power >= IDLE_POWER * power[loudest]
        signs = np.where(opposed & active, -1.0, 1.0)
        # The first active channel keeps its sign, whichever of a pair is louder just now.
        self._weights = (signs * signs[active.argmax()] / active.sum()).tolist()
        self._interval = min(2 * self._interval, SLOWEST_REVIEW)


def to_mono(samples: ArrayLike, channel: int | None = None) -> Floats:
    """A whole clip, checked and mixed down to float32. A stream keeps one `Downmixer` instead."""
    return Downmixer(channel).feed(samples)
