"""Steady labels, and the others heard beside them, from an independent score for each label."""

import math

import numpy as np

from timbrel.arrays import Floats
from timbrel.events import LabelEvent
from timbrel.labels import NONE
from timbrel.recognize.decoder import Decoder
from timbrel.recognize.metadata import ModelInfo

DISPLAY_SECONDS = 0.2  # how slowly `scores` follow
REFINED_SECONDS = 0.25  # a label that gives way this soon was a first guess, and its successor takes its time
SLACK = 0.1  # a smaller lead is no evidence, so that equal partners do not trade places


class _Case:
    """Evidence for a change, summed for as long as it stays above zero (Page's test)."""

    __slots__ = ("evidence", "rows", "score")

    def __init__(self) -> None:
        self.evidence = self.score = 0.0
        self.rows = 0

    def add(self, evidence: float, score: float) -> None:
        self.evidence += evidence
        self.rows += 1
        self.score += (score - self.score) * 2 / (self.rows + 1)  # a mean in which later rows count more


class EnsembleDecoder(Decoder):
    """Names a sound `wait` seconds after it starts, and changes its mind only on summed evidence.

    Evidence is a lead in score, times the seconds that it lasts: `enter` of it ends `none`, `switch` replaces a label,
    and `join` adds or drops another label, whose score is measured against `heard`. An event is dated from where its
    evidence began. Its confidence is the label's score since then, through Platt's `calibration` (slope, offset).
    """

    def __init__(
        self,
        info: ModelInfo,
        *,
        wait: float = 0.16,
        enter: float = 0.04,
        switch: float = 0.16,
        join: float = 0.08,
        heard: float = 0.3,
        calibration: tuple[float, float] = (1.0, 0.0),
    ) -> None:
        self._labels, self._step = info.labels, info.step
        self._none = info.labels.index(NONE)
        self._wait = max(1, round(wait / info.step))
        self._enter, self._switch, self._join = enter / info.step, switch / info.step, join / info.step
        self._heard = float(heard)
        self._slope, self._offset = map(float, calibration)
        self._follow = min(1.0, info.step / DISPLAY_SECONDS)
        self._scores = [float(label == NONE) for label in info.labels]
        self._row = 0
        self._label = self._none
        self._others: set[int] = set()
        self._event_row: int | None = None
        self._onset = _Case()
        self._onset_scores = [0.0] * len(info.labels)
        self._rivals: dict[int, _Case] = {}
        self._partners: dict[int, _Case] = {}

    @property
    def scores(self) -> Floats:  # type: ignore[override]
        return np.array(self._scores)

    def decode(self, posteriors: Floats) -> list[LabelEvent]:
        events = []
        for row in posteriors.tolist():
            self._row += 1
            self._scores = [old + (new - old) * self._follow for old, new in zip(self._scores, row, strict=True)]
            event = self._await_sound(row) if self._label == self._none else self._rival(row) or self._partner(row)
            if event:
                events.append(event)
        return events

    def flush(self) -> list[LabelEvent]:
        if self._label == self._none and self._onset.rows and self._onset.evidence >= self._enter / 2:
            return [self._name_sound()]
        return [self._event(0, self._scores[self._none])] if self._row and self._event_row is None else []

    def _await_sound(self, row: list[float]) -> LabelEvent | None:
        onset = self._onset
        # Strange noise lowers `none` without raising any other label, so one of those must lead it.
        onset.add(max(row[: self._none] + row[self._none + 1 :]) - row[self._none] - SLACK, 0)
        if onset.evidence <= 0:
            self._onset = _Case()
            return self._event(0, row[self._none]) if self._event_row is None and self._row >= self._wait else None
        weight = 2 / (onset.rows + 1)
        self._onset_scores = [old + (new - old) * weight for old, new in zip(self._onset_scores, row, strict=True)]
        return self._name_sound() if onset.rows >= self._wait and onset.evidence >= self._enter else None

    def _name_sound(self) -> LabelEvent:
        scores, rows = self._onset_scores, self._onset.rows
        scores[self._none] = 0.0
        self._label, self._onset = scores.index(max(scores)), _Case()
        return self._event(0 if self._event_row is None else self._row - rows, scores[self._label])

    def _rival(self, row: list[float]) -> LabelEvent | None:
        bar = row[self._label] + SLACK
        if not self._rivals and max(row) <= bar:
            return None
        label = _weigh(self._rivals, [score - bar for score in row], row, self._switch)
        if label is None:
            return None
        case, start = self._rivals[label], self._row - self._rivals[label].rows
        if self._event_row is not None and (start - self._event_row) * self._step < REFINED_SECONDS:
            start = self._event_row
        known = self._others | {self._label} if label in self._others else self._others
        self._others = {other for other in known if other != label and row[other] > self._heard and label != self._none}
        self._label, self._rivals, self._partners = label, {}, {}
        return self._event(start, case.score)

    def _partner(self, row: list[float]) -> LabelEvent | None:
        # A newcomer must sound with the label, not after it: that would be a rival.
        own = row[self._label]
        leads = [(score if score < own else own) - self._heard for score in row]
        for other in self._others:
            leads[other] = self._heard - row[other]
        leads[self._label] = leads[self._none] = -1.0
        if not self._partners and max(leads) <= 0:
            return None
        label = _weigh(self._partners, leads, row, self._join)
        if label is None:
            return None
        self._others ^= {label}
        return self._event(self._row - self._partners.pop(label).rows, self._scores[self._label])

    def _event(self, start: int, score: float) -> LabelEvent:
        self._event_row = max(start, self._event_row or 0)
        score = min(max(score, 1e-4), 1 - 1e-4)
        confidence = 0.5 + 0.5 * math.tanh((self._slope * math.log(score / (1 - score)) + self._offset) / 2)
        others = sorted(self._others, key=lambda other: -self._scores[other])
        also = tuple(self._labels[other] for other in others)
        return LabelEvent(round(self._event_row * self._step, 6), self._labels[self._label], round(confidence, 3), also)


def _weigh(cases: dict[int, _Case], leads: list[float], scores: list[float], needed: float) -> int | None:
    """Add one row's leads to the open cases, and give the label of the strongest if it has what is needed."""
    for label, lead in enumerate(leads):
        if lead > 0 or label in cases:
            case = cases.setdefault(label, _Case())
            case.add(lead, scores[label])
            if case.evidence <= 0:
                del cases[label]
    best = max(cases, key=lambda label: cases[label].evidence, default=None)
    return best if best is not None and cases[best].evidence >= needed else None
