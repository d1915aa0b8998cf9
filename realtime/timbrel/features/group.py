"""What every feature group is."""

from abc import ABC, abstractmethod
from typing import ClassVar

from timbrel.arrays import Floats


class FeatureGroup(ABC):
    """A step from frames of audio to values. Each stream has its own, since it may keep state."""

    sample_rate: ClassVar[int]
    window: ClassVar[int]
    width: ClassVar[int]

    def __init__(self, hop: int, seed: int = 0) -> None:
        self.hop = hop
        self.seed = seed
        self.reset()

    @classmethod
    def for_rate(cls, sample_rate: int) -> type[FeatureGroup]:
        """A group that can work at a stream's own rate gives its form for that rate, and saves the resampling."""
        return cls

    def reset(self) -> None:  # noqa: B027 - most groups keep no state
        """Forget all that was heard."""

    @abstractmethod
    def step(self, frames: Floats) -> Floats:
        """Turn the next frames, `(n, window)` and `hop` samples apart, into float32 values `(n, width)`."""


class SpectrumGroup(FeatureGroup):
    """A group whose first step is a spectrum. Groups with the same `spectrum` function share its result."""

    @staticmethod
    @abstractmethod
    def spectrum(frames: Floats) -> Floats:
        """The power spectra of the frames."""

    @abstractmethod
    def from_spectrum(self, power: Floats) -> Floats:
        """The values `(n, width)`. `power` is shared: do not write to it."""

    def step(self, frames: Floats) -> Floats:
        return self.from_spectrum(self.spectrum(frames))
