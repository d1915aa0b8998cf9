"""The ways to run a model over a stream: frame by frame, in two-sided windows, or from each onset."""

from abc import ABC, abstractmethod

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.extractor import Extractor
from timbrel.recognize.model import Model


class Runner(ABC):
    """Takes checked mono samples, and gives posteriors `(rows, labels)`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.no_rows: Floats = np.empty((0, len(model.info.labels)), np.float32)

    @abstractmethod
    def feed(self, samples: Floats) -> Floats: ...

    @abstractmethod
    def flush(self) -> Floats: ...


class CausalRunner(Runner):
    """Runs each frame as it comes, carries the graph's state, and takes the look-ahead off."""

    def __init__(self, model: Model, sample_rate: int) -> None:
        super().__init__(model)
        self._extractor = Extractor(model.info.groups, sample_rate, model.info.step, context=model.info.context)
        self._spare: Floats = self.no_rows
        self.state = model.new_state()
        self._early_rows = model.info.lookahead

    def feed(self, samples: Floats) -> Floats:
        return self._run(self.frames(samples))

    def flush(self) -> Floats:
        padding = self.model.info.stride - 1
        features = self._whole_strides(self._extractor.flush(extra=self.model.info.lookahead + padding))
        posteriors = self._run(features)
        return posteriors[: max(len(posteriors) - padding + len(self._spare), 0)]

    def frames(self, samples: Floats) -> Floats:
        """The frames that the graph can take, now that these samples have come."""
        return self._whole_strides(self._extractor.feed(samples))

    def drop_early(self, posteriors: Floats) -> Floats:
        """Leave out the first rows of the stream, which describe the time before it."""
        dropped = min(self._early_rows, len(posteriors))
        self._early_rows -= dropped
        return posteriors[dropped:]

    def _whole_strides(self, features: Floats) -> Floats:
        if self.model.info.stride == 1:
            return features
        if len(self._spare):
            features = np.concatenate((self._spare, features))
        count = len(features) - len(features) % self.model.info.stride
        self._spare = features[count:]
        return features[:count]

    def _run(self, features: Floats) -> Floats:
        if not len(features):
            return self.no_rows
        posteriors, self.state = self.model.run(features[None], self.state)
        return self.drop_early(posteriors[0]) if self._early_rows else posteriors[0]


def run_together(runners: list[CausalRunner], chunks: list[Floats]) -> list[Floats]:
    """Feed runners of one model. Each run takes as many frames as all the runners that still have some can give."""
    features = [runner.frames(chunk) for runner, chunk in zip(runners, chunks, strict=True)]
    parts = [[runner.no_rows] for runner in runners]
    done = 0
    for end in sorted({len(rows) for rows in features} - {0}):
        active = [index for index, rows in enumerate(features) if len(rows) >= end]
        state = [np.concatenate(tensors) for tensors in zip(*(runners[index].state for index in active), strict=True)]
        posteriors, state = runners[0].model.run(np.stack([features[index][done:end] for index in active]), state)
        for place, index in enumerate(active):
            runners[index].state = [tensor[place : place + 1] for tensor in state]
            parts[index].append(posteriors[place])
        done = end
    return [runner.drop_early(np.concatenate(part)) for runner, part in zip(runners, parts, strict=True)]


class WindowRunner(Runner):
    """Runs a two-sided model on overlapping windows, and keeps the rows away from their inner edges."""

    def __init__(self, model: Model, sample_rate: int) -> None:
        super().__init__(model)
        self._extractor = Extractor(model.info.groups, sample_rate, model.info.step, context=model.info.context)
        self._held: list[Floats] = []
        self._count = 0
        self._context = 0  # rows at the front of those held that were already answered

    def feed(self, samples: Floats) -> Floats:
        return self._run(self._extractor.feed(samples), final=False)

    def flush(self) -> Floats:
        return self._run(self._extractor.flush(), final=True)

    def _run(self, features: Floats, *, final: bool) -> Floats:
        window, margin = self.model.info.window, self.model.info.margin
        if len(features):
            self._held.append(features)
            self._count += len(features)
        if not self._count or (self._count <= window and not final):
            return self.no_rows
        rows = np.concatenate(self._held)
        parts = []
        while len(rows) > window:
            parts.append(self.model.run(rows[None, :window], [])[0][0, self._context : window - margin])
            rows, self._context = rows[window - 2 * margin :], margin
        if final:
            parts.append(self.model.run(rows[None], [])[0][0, self._context :])
        self._held, self._count = [rows], len(rows)
        return np.concatenate(parts)


def new_runner(model: Model, sample_rate: int) -> Runner:
    if model.info.framing == "onset":
        from timbrel.recognize.tones import ToneRunner

        return ToneRunner(model, sample_rate)
    return (WindowRunner if model.info.window else CausalRunner)(model, sample_rate)
