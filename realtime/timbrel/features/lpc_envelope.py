"""The first paper's group L."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import TINY
from timbrel.features.prediction import autocorrelation, predictor
from timbrel.features.tone import BLOCKS, ToneGroup, block_medians, sounding_windows

ORDER = 46
POINTS = 512
BANDS = 25
BAND = 20


class LpcEnvelope(ToneGroup):
    """The simplified spectral envelope: the peak, in dB, of an order-46 predictor's response in each of 25 bands."""

    width = BLOCKS * BANDS

    def describe(self, tone: Floats, length: int) -> Floats:
        poles = predictor(autocorrelation(sounding_windows(tone, length), ORDER))
        response = np.fft.rfft(np.column_stack((np.ones(len(poles)), poles)), 2 * POINTS)[:, : BANDS * BAND]
        # A logarithm keeps the order, so it can wait until the medians and peaks are taken.
        medians = block_medians(np.square(response.real) + np.square(response.imag))
        return -10 * np.log10(medians.reshape(BLOCKS, BANDS, BAND).min(axis=2) + TINY)
