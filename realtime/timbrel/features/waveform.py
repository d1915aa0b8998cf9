"""The samples themselves, for networks that hold their own spectrum in the graph."""

from timbrel.arrays import Floats
from timbrel.features.group import FeatureGroup


class Waveform(FeatureGroup):
    """20 ms of 16 kHz audio a frame."""

    sample_rate = 16000
    window = 320
    width = 320

    def step(self, frames: Floats) -> Floats:
        return frames


class LongWaveform(Waveform):
    """40 ms of 16 kHz audio a frame."""

    window = 640
    width = 640
