"""Feature groups read from the ear models: mean rate (MR), and average localised synchrony detection (ALSD)."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.features.ear import detailed, seneff
from timbrel.features.ear.filters import LevelControl, compiled
from timbrel.features.group import FeatureGroup

SYNCHRONY_LIMIT = 4
DECAY = 0.99  # per bin of lag; it keeps the denominator of a perfectly periodic rate above zero
FRAMES_AT_ONCE = 16


@compiled
def synchrony(rates: Floats, bins: int, lags: Ints, spontaneous: float) -> Floats:
    """ALSD over the last `bins` of `rates` `(channels, time)`, for all channels but the outer two."""
    values = np.zeros(len(rates) - 2, np.float32)
    start = rates.shape[1] - bins
    for centre in range(1, len(rates) - 1):
        decay = np.float32(DECAY ** lags[centre])
        for channel in range(centre - 1, centre + 2):
            now, before = rates[channel, start:], rates[channel, start - lags[centre] :]
            together, apart = np.float32(0), np.float32(0)
            for t in range(bins):
                together += abs(now[t] + before[t])
                apart += abs(now[t] - decay * before[t])
            ratio = (together - bins * spontaneous) / (apart + 1e-6)
            values[centre - 1] += SYNCHRONY_LIMIT * np.arctan(ratio / SYNCHRONY_LIMIT) / 3
    return values


class EarGroup(FeatureGroup):
    """Plays the stream to an ear, and gives each frame's mean rates, its synchrony, or both from one simulation."""

    centres: ClassVar[Floats]
    spontaneous: ClassVar[float]
    bin_samples: ClassVar[int] = 1
    with_rate: ClassVar[bool] = True
    with_synchrony: ClassVar[bool] = True

    def reset(self) -> None:
        self._level = LevelControl(self.sample_rate)
        self._lags = np.round(self.sample_rate / self.bin_samples / self.centres).astype(int)
        self._bins = self.window // self.bin_samples
        self._span = max((self._bins + self._lags.max()) * self.bin_samples, self.window)
        self._history = np.zeros((len(self.centres), self._span), np.float32)
        self._started = False

    @abstractmethod
    def rates(self, samples: Floats) -> Floats:
        """Firing rates `(channels, time)` for the next samples, whose RMS is 1."""

    def step(self, frames: Floats) -> Floats:
        values = np.empty((len(frames), self.width), np.float32)
        fresh = min(self.hop, self.window)
        for start in range(0, len(frames), FRAMES_AT_ONCE):
            block = frames[start : start + FRAMES_AT_ONCE]
            unheard = block[0, : 0 if self._started else self.window - fresh]
            self._started = True
            samples = np.concatenate((unheard, block[:, -fresh:].ravel()), dtype=np.float32)
            rates = np.concatenate((self._history, self.rates(self._level(samples))), axis=1)
            self._history = rates[:, -self._span :]
            for row in range(len(block)):
                end = rates.shape[1] - (len(block) - 1 - row) * fresh
                values[start + row] = self._read(rates[:, end - self._span : end])
        return values

    def _read(self, rates: Floats) -> Floats:
        parts = [rates[:, -self.window :].mean(axis=1)] if self.with_rate else []
        if self.with_synchrony:
            binned = sum(rates[:, phase :: self.bin_samples] for phase in range(self.bin_samples)) / self.bin_samples
            parts.append(synchrony(np.ascontiguousarray(binned), self._bins, self._lags, self.spontaneous))
        return np.concatenate(parts)


class Seneff(EarGroup):
    """40 mean rates, then 38 synchronies."""

    sample_rate = seneff.SAMPLE_RATE
    window = 372  # as long as 1024 samples at 44.1 kHz
    width = 78
    centres = seneff.CENTRES
    spontaneous = 14.4

    def reset(self) -> None:
        super().reset()
        self._ear = seneff.SeneffEar()

    def rates(self, samples: Floats) -> Floats:
        return self._ear.rates(0.02 * samples).T


class SeneffMeanRate(Seneff):
    width = 40
    with_synchrony = False


class SeneffSynchrony(Seneff):
    width = 38
    with_rate = False


class Detailed(EarGroup):
    """24 mean rates, then 22 synchronies, each from 8 neighbouring fibres at 62.5 dB SPL."""

    fibres = detailed.CENTRES[14:206]
    sample_rate = detailed.SAMPLE_RATE
    window = 1024
    width = 46
    centres = fibres.reshape(24, 8).mean(axis=1)
    spontaneous = 60.0
    bin_samples = 3

    def reset(self) -> None:
        super().reset()
        self._ear = detailed.DetailedEar(self.fibres, seed=self.seed)

    def rates(self, samples: Floats) -> Floats:
        spikes = self._ear.spikes(detailed.pascals(62.5) * samples)
        return _pool(spikes, np.float32(self.sample_rate / (8 * sum(detailed.REPETITIONS))))


@compiled
def _pool(spikes: Ints, scale: np.float32) -> Floats:
    pooled = np.empty((spikes.shape[1] // 8, len(spikes)), np.float32)
    for t in range(len(spikes)):
        for group in range(len(pooled)):
            total = 0
            for fibre in range(8):
                total += spikes[t, np.uint32(8 * group + fibre)]
            pooled[group, t] = scale * total
    return pooled


class DetailedMeanRate(Detailed):
    width = 24
    with_synchrony = False


class DetailedSynchrony(Detailed):
    width = 22
    with_rate = False
