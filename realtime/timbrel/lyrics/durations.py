"""How long a sound may last, in a form that the search applies to every frame at once."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from timbrel.arrays import Floats

STEP = 0.02  # seconds a frame, in the search and the follower


@dataclass(frozen=True)
class Duration:
    """A log score for each length in frames.

    A length is `shortest` plus any subset of `steps`, and scores `base` plus those steps' scores. With steps
    that double, a dozen shifted maxima try every length up to half a minute from every start.
    """

    shortest: int
    base: float = 0.0
    steps: tuple[tuple[int, float], ...] = ()
    endless: bool = False  # any longer length is free

    def stretch(self, starts: Floats) -> Floats:
        """From the score of starting at each frame, the best score of ending at each."""
        size = len(starts)
        ends = np.empty_like(starts)
        ends[: self.shortest] = -np.inf
        np.add(starts[: max(size - self.shortest, 0)], self.base, out=ends[self.shortest :])
        for frames, score in self.steps:
            if frames < size:
                later = ends[frames:]
                np.maximum(later, ends[:-frames] + score, out=later)
        return np.fmax.accumulate(ends) if self.endless else ends

    def best_start(self, starts: Floats, end: int) -> int:
        """The start that `stretch` chose for `end`."""
        if self.endless:
            return int(starts[: end - self.shortest + 1].argmax())
        first = max(end - len(self.table) + 1, 0)
        return first + int((starts[first : end + 1] + self.table[end - first :: -1]).argmax())

    @cached_property
    def table(self) -> Floats:
        """The score of each length, from 0 to the longest."""
        impulse = np.full(self.shortest + sum(frames for frames, _ in self.steps) + 1, -np.inf, np.float32)
        impulse[0] = 0
        return self.stretch(impulse)


def peaked(shortest: int, usual: int, longest: int, rise: float, fall: float, cost: float = 0.0) -> Duration:
    """Close to a log-normal: a length scores `-cost - weight * log(length / usual) ** 2`.

    The weight is `rise` below the usual length and `fall` above it.
    """

    def score(length: int) -> float:
        return -(rise if length < usual else fall) * math.log(length / usual) ** 2

    steps = []
    length = shortest
    while length < usual:
        frames = min(max(length - shortest, 1), usual - length)
        steps.append((frames, score(length + frames) - score(length)))
        length += frames
    frames = 1
    while length < longest:
        steps.append((frames, score(usual + frames)))
        length += frames
        frames *= 2
    return Duration(shortest, score(shortest) - cost, tuple(steps))
