"""From a stream of samples to a model's posteriors."""

from collections.abc import Sequence

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.samples import Downmixer, as_float32, check_sample_rate
from timbrel.files import StrPath
from timbrel.recognize.model import Model, load_model
from timbrel.recognize.runners import CausalRunner, new_runner, run_together

# A huge feed is worked through in pieces this long, so that memory follows the piece and not the feed.
PIECE_SECONDS = 2.56


class PosteriorStream:
    """One stream's way through a model. Row i of its output describes the time from i*step to (i+1)*step."""

    def __init__(self, model: StrPath | Model, sample_rate: int) -> None:
        self.model = load_model(model)
        self.info = self.model.info
        self.sample_rate = check_sample_rate(sample_rate)
        self._piece = round(PIECE_SECONDS * self.sample_rate)
        self._downmixer = Downmixer()
        self.runner = new_runner(self.model, self.sample_rate)

    def feed(self, samples: Floats) -> Floats:
        """The posteriors `(rows, labels)` that these samples, `(n,)` or `(n, channels)`, complete."""
        return self._feed_mono(self._downmixer.feed(samples))

    def flush(self) -> Floats:
        """The rows that are still due at the end of the audio. The stream then starts afresh."""
        runner, self.runner = self.runner, new_runner(self.model, self.sample_rate)
        return runner.flush()

    def _feed_mono(self, mono: Floats) -> Floats:
        if len(mono) <= self._piece:
            return self.runner.feed(mono)
        starts = range(0, len(mono), self._piece)
        return np.concatenate([self.runner.feed(mono[start : start + self._piece]) for start in starts])


def feed_together(streams: Sequence[PosteriorStream], chunks: Sequence[Floats]) -> list[Floats]:
    """`stream.feed(chunk)` for each pair, with the streams of one model sharing its runs.

    A stream may appear once. If a chunk is refused, no stream has moved.
    """
    checked = [as_float32(chunk) for chunk in chunks]
    monos = [stream._downmixer.feed(chunk) for stream, chunk in zip(streams, checked, strict=True)]
    results: dict[int, Floats] = {}
    batches: dict[Model, dict[int, CausalRunner]] = {}
    for index, (stream, mono) in enumerate(zip(streams, monos, strict=True)):
        if isinstance(stream.runner, CausalRunner) and len(mono) <= stream._piece:
            batches.setdefault(stream.model, {})[index] = stream.runner
        else:
            results[index] = stream._feed_mono(mono)
    for batch in batches.values():
        results.update(zip(batch, run_together(list(batch.values()), [monos[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(streams))]
