"""Any group of short frames as a group of whole tones, named `tone:NAME`: its medians over the tone's five blocks."""

from functools import cache

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.extractor import extract
from timbrel.features.registry import group_class
from timbrel.features.tone import BLOCKS, TONE_RATE, TONE_SAMPLES, ToneGroup


@cache
def over_tone(name: str) -> type[ToneGroup]:
    class OverTone(ToneGroup):
        width = BLOCKS * group_class(name).width

        def describe(self, tone: Floats, length: int) -> Floats:
            rows = extract(tone[:TONE_SAMPLES], TONE_RATE, [name], seed=self.seed)
            return np.median(rows.reshape(BLOCKS, -1, rows.shape[1]), axis=1)

    return OverTone
