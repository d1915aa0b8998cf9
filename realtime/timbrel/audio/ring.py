"""A preallocated ring between one writer, which never waits, and one reader."""

import numpy as np

from timbrel.arrays import Floats


class RingBuffer:
    """The writer overwrites what is oldest, and the reader learns how many frames it missed.

    No lock is needed: each count has one owner, and the writer announces a write before it touches the frames.
    """

    def __init__(self, capacity: int, channels: int) -> None:
        self._frames = np.zeros((capacity, channels), np.float32)
        self._capacity = capacity
        self._claimed = self._written = self._read = 0

    def write(self, block: Floats) -> None:
        self._put(block[-self._capacity :], len(block))

    def write_silence(self, frames: int) -> None:
        self._put(np.broadcast_to(np.float32(0), (min(frames, self._capacity), 1)), frames)

    def read(self) -> tuple[int, Floats]:
        """How many frames were overwritten unread, and a copy of all those after them."""
        end = self._written
        start = max(self._read, end - self._capacity)
        first = start % self._capacity
        block = self._frames[first : first + end - start]
        block = np.concatenate((block, self._frames[: end - start - len(block)]))
        torn = min(max(0, self._claimed - self._capacity - start), len(block))  # overwritten during the copy
        missed, self._read = start + torn - self._read, end
        return missed, block[torn:]

    def _put(self, newest: Floats, frames: int) -> None:
        self._claimed = self._written + frames
        first = (self._claimed - len(newest)) % self._capacity
        fits = min(len(newest), self._capacity - first)
        self._frames[first : first + fits] = newest[:fits]
        self._frames[: len(newest) - fits] = newest[fits:]
        self._written = self._claimed
