"""The second paper's linear prediction coefficients."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.group import FeatureGroup
from timbrel.features.prediction import autocorrelation, predictor


class Lpc16(FeatureGroup):
    """a1..a16 of a Hamming-windowed frame."""

    sample_rate = 44100
    window = 1024
    width = 16

    def step(self, frames: Floats) -> Floats:
        return predictor(autocorrelation(frames, self.width)).astype(np.float32)
