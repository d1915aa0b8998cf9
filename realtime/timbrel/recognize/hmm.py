"""Smoothing posteriors with a hidden Markov model, forwards only, so that it adds no delay."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.events import LabelEvent
from timbrel.recognize.decoder import Decoder
from timbrel.recognize.metadata import ModelInfo

FLOOR = 1e-6


class HmmDecoder(Decoder):
    """One state a label, with emissions `(posterior / prior**prior_weight) ** scale`.

    A label stays from one frame to the next with probability `stay`, unless `transitions` gives the whole matrix
    (from, to). A new label is reported once it is `margin` times as likely as the one in force.
    """

    def __init__(
        self,
        info: ModelInfo,
        *,
        stay: float = 0.8,
        transitions: list[list[float]] | None = None,
        scale: float = 1.0,
        prior_weight: float = 0.5,
        margin: float = 1.5,
    ) -> None:
        count = len(info.labels)
        if transitions is None:
            matrix = np.where(np.eye(count), stay, (1 - stay) / max(count - 1, 1))
        else:
            matrix = np.maximum(np.reshape(transitions, (count, count)), FLOOR)
        # All in the posteriors' type and shape: with one row a call, casting and broadcasting would cost the most.
        self._transitions = (matrix * np.maximum(info.priors, FLOOR) ** (-prior_weight * scale)).astype(np.float32)
        self._floor = np.full((1, count), FLOOR, np.float32)
        self._ones = np.ones(count, np.float32)
        self._labels, self._step, self._scale, self._margin = info.labels, info.step, float(scale), float(margin)
        self._row = 0
        self._current = -1
        self.scores = self._ones / count

    def decode(self, posteriors: Floats) -> list[LabelEvent]:
        emissions = posteriors + self._floor
        if self._scale != 1:
            emissions = np.maximum(emissions**self._scale, 1e-20)
        events = []
        belief = self.scores
        for row in range(len(emissions)):
            belief = belief.dot(self._transitions)
            belief *= emissions[row]
            belief /= belief.dot(self._ones)
            best = int(belief.argmax())
            if best != self._current and (
                self._current < 0 or belief.item(best) > self._margin * belief.item(self._current)
            ):
                self._current = best
                time = round((self._row + row) * self._step, 6)
                events.append(LabelEvent(time, self._labels[best], round(belief.item(best), 3)))
        self._row += len(emissions)
        self.scores = belief
        return events
