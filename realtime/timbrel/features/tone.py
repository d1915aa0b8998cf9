"""What the first paper's groups share: a tone of 1.2 s, cut into 25 windows, summed up in 5 blocks."""

from abc import abstractmethod

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.framing import strided_frames
from timbrel.features.group import FeatureGroup

TONE_RATE = 44100
TONE_SAMPLES = 52920
WINDOW = 4096
HOP = 2048
WINDOWS = 25
BLOCKS = 5
BLOCK = WINDOWS // BLOCKS


class ToneGroup(FeatureGroup):
    """A frame is one tone from its onset, padded with zeros. Each is scaled to a peak of 1, so level is no cue."""

    sample_rate = TONE_RATE
    window = TONE_SAMPLES

    def step(self, frames: Floats) -> Floats:
        values = np.empty((len(frames), self.width), np.float32)
        for row, frame in zip(values, frames, strict=True):
            peak = max(frame.max(), -frame.min())
            tone = np.zeros(WINDOW + (WINDOWS - 1) * HOP, np.float32)
            length = 0
            if peak > 1e-30:
                length = TONE_SAMPLES - int((frame != 0)[::-1].argmax())
                np.multiply(frame[:length], 1 / peak, out=tone[:length])
            row[:] = self.describe(tone, length).ravel()
        return values

    @abstractmethod
    def describe(self, tone: Floats, length: int) -> Floats:
        """The values of one scaled tone, which is all zeros from `length` on."""


def sounding_windows(tone: Floats, length: int) -> Floats:
    """The windows up to the first that is wholly silent: a tone that has just begun costs little."""
    return strided_frames(tone, min(WINDOWS, -(-length // HOP) + 1), WINDOW, HOP)


def block_medians(values: Floats) -> Floats:
    """`(BLOCKS, width)` medians of the values of `sounding_windows`, the last of which stands for those after it."""
    blocks = values[np.minimum(np.arange(WINDOWS), len(values) - 1)].reshape(BLOCKS, BLOCK, -1)
    first, second, third, fourth, fifth = blocks.swapaxes(0, 1)
    # Of two sorted pairs, the least and the greatest cannot be the median of five. Far faster than a sort.
    low = np.maximum(np.minimum(first, second), np.minimum(third, fourth))
    high = np.minimum(np.maximum(first, second), np.maximum(third, fourth))
    return np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), fifth))
