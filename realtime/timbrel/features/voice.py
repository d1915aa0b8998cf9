"""Cepstra for live singing, which neither the input's level nor its sample rate changes."""

from functools import cache

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import dct_matrix, hann, mel_filters, scaled_fft
from timbrel.features.group import FeatureGroup

# About 32 ms at each of the usual rates, in sizes whose FFT is quick. Other rates are resampled to 16 kHz.
WINDOWS = {16000: 512, 22050: 720, 24000: 768, 32000: 1024, 44100: 1440, 48000: 1536}
LOW, HIGH = 60, 7200  # Hz
BANDS = 40
CEPSTRA = 22
# In nepers of power, as the cepstra are: 1 is 4.3 dB.
PEAK_FALL = 1.0  # a second
FLOOR_RISE = 0.3  # a second
RANGE = 11.0
_SILENCE = np.full((1, BANDS + 1), 1e-16, np.float32)


@cache
def _band_matrix(sample_rate: int, size: int) -> Floats:
    """From a spectrum's squared real and imaginary parts to pre-emphasised mel bands and, last, their total."""
    hertz = np.fft.rfftfreq(size, 1 / sample_rate)[:, None]
    bands = mel_filters(sample_rate, size, BANDS, LOW, HIGH) * (1 + (hertz / 500) ** 2)
    bands = bands[hertz[:, 0] < HIGH]
    total = bands.sum(axis=1, keepdims=True)
    # A floor that follows each frame's own level hides how deep a valley is.
    return np.repeat(np.hstack((bands + 3e-6 * total, total)), 2, axis=0).astype(np.float32)


def _cepstrum_matrix() -> Floats:
    matrix = np.zeros((BANDS + 1, CEPSTRA + 2), np.float32)
    matrix[BANDS, 0] = 1
    matrix[:BANDS, 2:] = dct_matrix(BANDS, CEPSTRA + 1)[:, 1:]
    return matrix


class VoiceMfcc(FeatureGroup):
    """The level against the recent peak and against the recent floor, then c1..c22."""

    sample_rate = 16000
    window = WINDOWS[sample_rate]
    width = CEPSTRA + 2
    _cepstra = _cepstrum_matrix()

    @classmethod
    @cache
    def for_rate(cls, sample_rate: int) -> type[FeatureGroup]:
        if sample_rate not in WINDOWS:
            return cls
        return type(cls.__name__, (cls,), {"sample_rate": sample_rate, "window": WINDOWS[sample_rate]})

    def reset(self) -> None:
        self._taper = hann(self.window)[None] * WINDOWS[16000]
        self._bands = _band_matrix(self.sample_rate, self.window)
        self._peak, self._floor = -np.inf, np.inf
        self._fall = PEAK_FALL * self.hop / self.sample_rate
        self._rise = FLOOR_RISE * self.hop / self.sample_rate

    def step(self, frames: Floats) -> Floats:
        parts = np.square(scaled_fft(frames * self._taper).view(np.float32)[:, : len(self._bands)])
        values: Floats = np.log(parts.dot(self._bands) + _SILENCE).dot(self._cepstra)
        peak, floor = self._peak, self._floor
        for row in range(len(values)):
            level = values.item(row, 0)
            peak = max(level, peak - self._fall)
            floor = max(min(level, floor + self._rise), peak - RANGE)
            values[row, 0] = max(level - peak, -RANGE)
            values[row, 1] = max(level - floor, 0.0)
        self._peak, self._floor = peak, floor
        return values
