"""Cepstra for live singing, which neither the input's level nor its sample rate changes."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import dct_matrix, hann, mel_filters, scaled_fft
from timbrel.features.group import FeatureGroup

BANDS = 40
CEPSTRA = 22
# In nepers of power, as the cepstra are: 1 is 4.3 dB.
PEAK_FALL = 1.0  # a second
FLOOR_RISE = 0.3  # a second
RANGE = 11.0
_SILENCE = np.full(1, 1e-16, np.float32)


def _band_matrix(sample_rate: int, size: int) -> Floats:
    """From a spectrum's squared real and imaginary parts to pre-emphasised mel bands and, last, their total."""
    hertz = np.fft.rfftfreq(size, 1 / sample_rate)[:, None]
    bands = mel_filters(sample_rate, size, BANDS, 60, 7200) * (1 + (hertz / 500) ** 2)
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
    window = 512
    width = CEPSTRA + 2
    _taper = hann(window) * window
    _bands = _band_matrix(sample_rate, window)
    _cepstra = _cepstrum_matrix()

    def reset(self) -> None:
        self._peak, self._floor = -np.inf, np.inf
        self._fall = PEAK_FALL * self.hop / self.sample_rate
        self._rise = FLOOR_RISE * self.hop / self.sample_rate

    def step(self, frames: Floats) -> Floats:
        parts = scaled_fft(frames * self._taper).view(np.float32)
        parts *= parts
        bands = parts.dot(self._bands)
        bands += _SILENCE
        values: Floats = np.log(bands, out=bands).dot(self._cepstra)
        for row, level in enumerate(values[:, 0].tolist()):
            self._peak = max(level, self._peak - self._fall)
            self._floor = max(min(level, self._floor + self._rise), self._peak - RANGE)
            values[row, 0] = max(level - self._peak, -RANGE)
            values[row, 1] = max(level - self._floor, 0)
        return values
