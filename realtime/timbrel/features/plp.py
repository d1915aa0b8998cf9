"""The second paper's perceptual linear prediction, on mel bands and without RASTA."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import lifter, mel_edges
from timbrel.features.group import SpectrumGroup
from timbrel.features.mfcc import BANDS, mel_power
from timbrel.features.prediction import predictor

ORDER = 16


def _equal_loudness() -> Floats:
    squared = mel_edges(BANDS, 0, 22050)[1:-1] ** 2
    return (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)


def _bands_to_lags() -> Floats:
    """Overwrites both edge bands with their neighbours, then takes the inverse DFT of the mirrored bands."""
    edges_copied = np.eye(BANDS)[:, [1, *range(1, BANDS - 1), BANDS - 2]]
    return np.fft.irfft(edges_copied)[:, : ORDER + 1]


class Plp16(SpectrumGroup):
    """Liftered c1..c16 of an all-pole model of the loudness spectrum."""

    sample_rate = 44100
    window = 1024
    width = ORDER
    spectrum = staticmethod(mel_power)
    _loudness = _equal_loudness()
    _lags = _bands_to_lags()
    _lifter = lifter(ORDER + 1)[1:] / np.arange(1, ORDER + 1)

    def from_spectrum(self, power: Floats) -> Floats:
        poles = predictor((power * self._loudness) ** 0.33 @ self._lags)
        # The cepstral recursion, on n * c[n].
        scaled = -poles * np.arange(1, ORDER + 1)
        for index in range(1, ORDER):
            scaled[:, index] -= np.vecdot(scaled[:, :index], poles[:, index - 1 :: -1])
        return (scaled * self._lifter).astype(np.float32)
