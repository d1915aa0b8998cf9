"""Samples in, labels out."""

from dataclasses import replace

from timbrel.arrays import Floats
from timbrel.events import LabelEvent
from timbrel.files import StrPath
from timbrel.recognize.decoder import new_decoder
from timbrel.recognize.model import Model
from timbrel.recognize.posteriors import PosteriorStream


class Recognizer:
    """Labels one stream of audio, with the same result for any chunking.

    >>> recognizer = Recognizer("phonemes", sample_rate=48000)
    >>> events = recognizer.feed(samples) + recognizer.flush()  # doctest: +SKIP
    """

    def __init__(self, model: StrPath | Model = "instruments", sample_rate: int = 48000) -> None:
        self.stream = PosteriorStream(model, sample_rate)
        self.info = self.stream.info
        self._decoder = new_decoder(self.info)
        self._rows = 0
        self._start = 0.0  # when the audio after the last flush began

    @property
    def labels(self) -> list[str]:
        return list(self.info.labels)

    @property
    def scores(self) -> dict[str, float]:
        """The latest smoothed score of each label, from 0 to 1."""
        return dict(zip(self.info.labels, self._decoder.scores.tolist(), strict=True))

    def feed(self, samples: Floats) -> list[LabelEvent]:
        """The events that these samples, float `(n,)` or `(n, channels)`, bring."""
        return self.decode(self.stream.feed(samples))

    def decode(self, posteriors: Floats) -> list[LabelEvent]:
        """The events in the next rows of `stream`, for callers that feed several streams together."""
        if not len(posteriors):
            return []
        self._rows += len(posteriors)
        events = self._decoder.decode(posteriors)
        return self._shifted(events) if self._start else events

    def flush(self) -> list[LabelEvent]:
        """The last events of the audio. Audio fed after this is heard afresh, and the clock runs on."""
        events = self.decode(self.stream.flush()) + self._shifted(self._decoder.flush())
        self._decoder = new_decoder(self.info)
        self._start = self._rows * self.info.step
        return events

    def _shifted(self, events: list[LabelEvent]) -> list[LabelEvent]:
        return [replace(event, time=round(event.time + self._start, 6)) for event in events]
