"""The first paper's group C."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import hamming, power_spectrum
from timbrel.features.pitch import yin
from timbrel.features.tone import BLOCKS, TONE_RATE, WINDOW, ToneGroup, block_medians, sounding_windows

HARMONICS = 14
APERIODIC = 0.3


class Periodogram(ToneGroup):
    """The pitchless periodogram: the power at each of the first 14 harmonics."""

    width = BLOCKS * HARMONICS

    def describe(self, tone: Floats, length: int) -> Floats:
        windows = sounding_windows(tone, length)
        pitch, aperiodicity = yin(windows, TONE_RATE)
        pitched = aperiodicity < APERIODIC
        pitch[~pitched] = np.median(pitch[pitched]) if pitched.any() else pitch[aperiodicity.argmin()]
        bins = np.rint(np.outer(pitch, np.arange(1, HARMONICS + 1)) * WINDOW / TONE_RATE).astype(int)
        power = np.take_along_axis(power_spectrum(windows * hamming(WINDOW)), bins.clip(1, WINDOW // 2), axis=1)
        return block_medians(np.where(bins > WINDOW // 2, 0, power))


class LogPeriodogram(Periodogram):
    """The same in decibels, which suits distances better than the paper's linear power."""

    def describe(self, tone: Floats, length: int) -> Floats:
        return 10 * np.log10(super().describe(tone, length) + 1e-3)
