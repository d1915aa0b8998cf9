"""The first paper's group E."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.tone import ToneGroup

SEGMENT = 400


class Envelope(ToneGroup):
    """The largest absolute sample of each 400."""

    width = 132

    def describe(self, tone: Floats, length: int) -> Floats:
        return np.abs(tone[: self.width * SEGMENT]).reshape(self.width, SEGMENT).max(axis=1)
