"""A recording that arrives as a microphone's sound would."""

import time
from collections.abc import Iterator

from timbrel.arrays import Floats
from timbrel.audio.source import Source

CHUNK_SECONDS = 0.02


class PacedSource(Source):
    """Gives `source` in short chunks, each when its last sample is due, or at once if it is not to `wait`."""

    live = True

    def __init__(self, source: Source, *, wait: bool = True) -> None:
        self._source, self._wait = source, wait
        self.name, self.sample_rate, self.duration = source.name, source.sample_rate, source.duration

    def __iter__(self) -> Iterator[Floats]:
        size = round(CHUNK_SECONDS * self.sample_rate)
        due = time.monotonic()
        for block in self._source:
            for first in range(0, len(block), size):
                chunk = block[first : first + size]
                due += len(chunk) / self.sample_rate
                if self._wait:
                    time.sleep(max(0.0, due - time.monotonic()))
                yield chunk

    def close(self) -> None:
        self._source.close()
