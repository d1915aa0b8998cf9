"""The first paper's group M."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import dct_matrix, hamming, mel_filters, power_spectrum
from timbrel.features.tone import BLOCKS, TONE_RATE, WINDOW, ToneGroup, block_medians, sounding_windows

BANDS = 40
CEPSTRA = 16
# Some 100 dB under a tone's strongest band: below it lie only the habits of codecs and resamplers.
FLOOR = 1e-6


class ToneMfcc(ToneGroup):
    """c0..c15 of each block, with no pre-emphasis or lifter."""

    width = BLOCKS * CEPSTRA

    def describe(self, tone: Floats, length: int) -> Floats:
        power = power_spectrum(sounding_windows(tone, length) * hamming(WINDOW))
        bands = power @ mel_filters(TONE_RATE, WINDOW, BANDS)
        return block_medians(np.log(bands + FLOOR) @ dct_matrix(BANDS, CEPSTRA))
