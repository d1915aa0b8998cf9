"""Running a model whose frames are tones."""

from collections import deque

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.resample import Resampler
from timbrel.errors import TimbrelError
from timbrel.features.extractor import step_groups
from timbrel.features.onsets import HOP, LOOKAHEAD, STEP, OnsetFramer, pad_tones
from timbrel.features.registry import group_class
from timbrel.features.tone import TONE_RATE, ToneGroup
from timbrel.labels import NONE
from timbrel.recognize.model import Model
from timbrel.recognize.runners import Runner


class ToneRunner(Runner):
    """Each row holds the latest answer. Rows wait for a tone's first answer, so that it dates from the onset."""

    def __init__(self, model: Model, sample_rate: int) -> None:
        super().__init__(model)
        info = model.info
        self._groups = [group_class(name)(HOP) for name in info.groups]
        if NONE not in info.labels or info.step != STEP or not all(isinstance(g, ToneGroup) for g in self._groups):
            raise TimbrelError(f"{model.path} has settings that do not suit a model of tones")
        self._resampler = Resampler(sample_rate, TONE_RATE)
        self._framer = OnsetFramer()
        self._state = model.new_state()
        self._silence = (np.array(info.labels) == NONE).astype(np.float32)
        self._answer = self._silence
        self._waiting: deque[bool] = deque()  # whether each row that is not out yet is silent
        self._row = 0
        self._samples = 0

    def feed(self, samples: Floats) -> Floats:
        return self._run(self._resampler.feed(samples))

    def flush(self) -> Floats:
        tail = self._resampler.flush()
        due = -(-(self._samples + len(tail)) // HOP) - (self._row - len(self._waiting))
        return self._run(np.concatenate((tail, np.zeros((LOOKAHEAD + 2) * HOP, np.float32))))[:due]

    def _run(self, samples: Floats) -> Floats:
        self._samples += len(samples)
        silent, showings = self._framer.feed(samples)
        answers = {}
        for showing in showings:
            features = step_groups(self._groups, pad_tones([showing.samples]))
            posteriors, self._state = self.model.run(features[None], self._state)
            answers[showing.row] = posteriors[0, 0]
        rows = []
        for is_silent in silent:
            self._answer = answers.get(self._row, self._answer)
            self._row += 1
            self._waiting.append(is_silent)
            if len(self._waiting) > LOOKAHEAD:
                rows.append(self._silence if self._waiting.popleft() else self._answer)
        return np.array(rows) if rows else self.no_rows
