"""Cutting a stream of samples into frames."""

import numpy as np

from timbrel.arrays import Floats


def strided_frames(samples: Floats, count: int, window: int, hop: int) -> Floats:
    """A view of `count` frames of contiguous 1-D samples, at a tenth of the cost of `sliding_window_view`."""
    return np.ndarray((count, window), samples.dtype, samples, 0, (hop * samples.itemsize, samples.itemsize))


class Framer:
    """Frame i is centred on the samples from i*hop to (i+1)*hop, with silence before the stream's start."""

    def __init__(self, window: int, hop: int) -> None:
        self.window = window
        self.hop = hop
        # A window shorter than the hop is cut from the middle of a frame that is one hop long.
        self._span = max(window, hop)
        self._inset = (self._span - window) // 2
        self._held: Floats = np.zeros((self._span - hop) // 2, np.float32)

    def feed(self, samples: Floats) -> Floats:
        """The frames `(n, window)` that these float32 samples complete. They overlap in memory: do not write."""
        held = np.concatenate((self._held, samples))
        count = max(0, (len(held) - self._span) // self.hop + 1)
        self._held = held[count * self.hop :]
        return strided_frames(held[self._inset :] if self._inset else held, count, self.window, self.hop)
