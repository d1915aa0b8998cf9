"""What every source of sound is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Self

from timbrel.arrays import Floats


class Source(ABC):
    """Iterates once over mono float32 blocks at `sample_rate`. Use it in a `with` block."""

    name: str
    sample_rate: int
    duration: float | None = None  # seconds, where a header states it
    live = False  # whether the sound arrives in its own time
    lost_seconds = 0.0  # sound that could not be kept; silence stands in for it, so later times stay right

    @abstractmethod
    def __iter__(self) -> Iterator[Floats]: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
