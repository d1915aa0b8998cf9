"""Labelling tones by the evidence of the last moments."""

import math

import numpy as np

from timbrel.arrays import Floats
from timbrel.events import LabelEvent
from timbrel.labels import NONE
from timbrel.recognize.decoder import Decoder
from timbrel.recognize.metadata import ModelInfo

FLOOR = 1e-3


class VoteDecoder(Decoder):
    """Says `none` while that is likelier than all else together; otherwise the label with the most recent evidence.

    Evidence is the log posterior, forgotten over `memory` seconds. So the first answer after a rest counts at once,
    and a sure answer outlasts the vague ones of a tone's tail.
    """

    def __init__(self, info: ModelInfo, *, memory: float = 0.5) -> None:
        self._labels, self._step = info.labels, info.step
        self._none = info.labels.index(NONE)
        self._keep = math.exp(-info.step / max(memory, 1e-3))
        self._evidence = np.zeros(len(info.labels))
        self._weight = 0.0
        self._quiet = 1.0
        self._row = 0
        self._current = -1

    @property
    def scores(self) -> Floats:  # type: ignore[override]
        shares = np.exp(self._evidence / max(self._weight, 1e-9))
        shares[self._none] = 0
        shares *= (1 - self._quiet) / max(shares.sum(), 1e-30)
        shares[self._none] = self._quiet
        return shares

    def decode(self, posteriors: Floats) -> list[LabelEvent]:
        logs = np.log(posteriors + FLOOR)
        logs[:, self._none] = 2 * math.log(FLOOR)
        events = []
        for quiet, row in zip(posteriors[:, self._none].tolist(), logs, strict=True):
            self._quiet = quiet
            self._evidence *= self._keep
            self._weight *= self._keep
            best = self._none
            if quiet < 0.5:
                self._evidence += row
                self._weight += 1
                best = int(self._evidence.argmax())
            if best != self._current:
                self._current = best
                confidence = round(float(self.scores[best]), 3)
                events.append(LabelEvent(round(self._row * self._step, 6), self._labels[best], confidence))
            self._row += 1
        return events
