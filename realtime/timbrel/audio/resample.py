"""A streaming resampler for live paths: 2 ms of delay at 16 kHz, and the same samples for any chunking.

Each output sample is one dot product with a windowed sinc, so its rounding cannot depend on how the input was cut.
"""

from functools import lru_cache
from math import ceil, gcd

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.audio.samples import check_sample_rate

ZERO_CROSSINGS = 32  # on each side, at the lower of the two rates
CUTOFF = 0.96  # of the lower Nyquist frequency
KAISER_BETA = 8.0  # about 80 dB of rejection
MAX_PHASES = 2048  # odd pairs of rates round each output's time to this fraction of an input sample
BATCH = 640  # outputs gathered at once, so that they stay in the cache
LONG_PERIODS = 48  # from this many periods on, a call for each filter costs less than gathering


class Resampler:
    """Converts a mono stream. Output sample n lies at n / to_rate seconds, exactly as input samples do."""

    def __init__(self, from_rate: int, to_rate: int) -> None:
        self.from_rate, self.to_rate = check_sample_rate(from_rate), int(to_rate)
        common = gcd(self.from_rate, self.to_rate)
        self._up, self._down = self.to_rate // common, self.from_rate // common
        self._reach = _reach(self._up, self._down)
        self.reset()

    def reset(self) -> None:
        self._held: Floats = np.zeros(self._reach - 1, np.float32)
        self._phase = 0  # where the next output's window starts in `_held`, in 1/up of a sample

    def feed(self, mono: Floats) -> Floats:
        """The float32 samples that `mono` completes."""
        if self._up == self._down:
            return np.asarray(mono, np.float32)
        up, down, width = self._up, self._down, 2 * self._reach
        held = np.concatenate((self._held, mono), dtype=np.float32)
        whole_windows = len(held) - width + 1
        count = -((self._phase - whole_windows * up) // down)
        if count <= 0:
            self._held = held
            return np.empty(0, np.float32)
        if up == 1:
            windows = np.ndarray((count, width), np.float32, held, strides=(4 * down, 4))
            output: Floats = np.vecdot(windows, _filters(up, down)[0])
        else:
            output = self._interpolate(np.ndarray((whole_windows, width), np.float32, held, strides=(4, 4)), count)
        used, self._phase = divmod(self._phase + count * down, up)
        self._held = held[used:].copy()
        return output

    def flush(self) -> Floats:
        """The last samples of the stream. The resampler is then ready for a new one."""
        tail = self.feed(np.zeros(0 if self._up == self._down else self._reach, np.float32))
        self.reset()
        return tail

    def _interpolate(self, windows: Floats, count: int) -> Floats:
        up, down = self._up, self._down
        output = np.empty(count, np.float32)
        if count >= LONG_PERIODS * up:
            starts, filters = _plan(up, down, self._phase, up)
            for first, start in enumerate(starts.tolist()):
                own = output[first::up]
                np.vecdot(windows[start::down][: len(own)], filters[first], out=own)
            return output
        batch = BATCH // up * up or BATCH  # whole periods share one plan
        for first in range(0, count, batch):
            start, phase = divmod(self._phase + first * down, up)
            starts, filters = _plan(up, down, phase, min(batch, count - first))
            np.vecdot(windows[start:][starts], filters, out=output[first : first + batch])
        return output


def resample(mono: Floats, from_rate: int, to_rate: int) -> Floats:
    """A whole clip, with the same samples as a stream gives."""
    resampler = Resampler(from_rate, to_rate)
    return np.concatenate((resampler.feed(mono), resampler.flush()))


def _reach(up: int, down: int) -> int:
    """Input samples on each side of an output; a multiple of 16, since dot products run 32 at a time."""
    return 16 * ceil(ZERO_CROSSINGS * max(1, down / up) / 16)


@lru_cache(maxsize=16)
def _filters(up: int, down: int) -> Floats:
    """One low-pass filter for each position that an output can take between two input samples."""
    reach, phases = _reach(up, down), min(up, MAX_PHASES)
    offsets = np.arange(1 - reach, reach + 1) - np.arange(phases)[:, None] / phases
    # The Kaiser window is smooth, and its Bessel function slow: interpolate it.
    window = np.interp(offsets, np.linspace(-reach, reach, 2049), np.kaiser(2049, KAISER_BETA))
    filters = np.sinc(offsets * CUTOFF * min(1, up / down)) * window
    return (filters / filters.sum(axis=1, keepdims=True)).astype(np.float32)


@lru_cache(maxsize=32)
def _plan(up: int, down: int, phase: int, count: int) -> tuple[Ints, Floats]:
    """Each output's first input sample and its filter. Steady chunks ask for the same plan every time."""
    filters = _filters(up, down)
    starts, phases = np.divmod(phase + np.arange(count) * down, up)
    return starts, filters[phases * len(filters) // up]
