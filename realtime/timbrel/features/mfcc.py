"""The second paper's mel frequency cepstral coefficients."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import TINY, dct_matrix, hamming, lifter, mel_filters, power_spectrum
from timbrel.features.group import SpectrumGroup

BANDS = 40
PRE_EMPHASIS = np.float32(0.97)


def mel_power(frames: Floats) -> Floats:
    """Mel band powers of 44.1 kHz frames, pre-emphasised within each frame."""
    size = frames.shape[1]
    emphasised = frames.copy()
    emphasised[:, 1:] -= PRE_EMPHASIS * frames[:, :-1]
    emphasised *= hamming(size)
    return power_spectrum(emphasised) @ mel_filters(44100, size, BANDS) + TINY


class Mfcc13(SpectrumGroup):
    """Liftered c0..c12."""

    sample_rate = 44100
    window = 1024
    width = 13
    spectrum = staticmethod(mel_power)
    _cepstra = dct_matrix(BANDS, width) * lifter(width)

    def from_spectrum(self, power: Floats) -> Floats:
        return np.log(power) @ self._cepstra
