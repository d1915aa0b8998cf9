"""Mouth shapes for lip sync, in Rhubarb's set, from a phoneme model's posteriors."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.events import Event, LabelEvent
from timbrel.formats.spans import Span, spans_from_events
from timbrel.labels import NONE
from timbrel.recognize.metadata import ModelInfo

REST = "X"
BASIC_SHAPES = {"G": "A", "H": "C", REST: "A"}  # for characters drawn without the optional shapes


class Pose(NamedTuple):
    phones: str
    shape: str
    held_shape: str | None = None  # what the mouth settles into...
    held_after: float = 0.0  # ...after this many seconds


POSES = (
    Pose(NONE, REST),
    Pose("", "B"),  # every phone that is not named below
    Pose("P B", "A"),
    Pose("M", "A"),
    Pose("N NG", "B", "A", 0.14),  # held this long, a nasal is a hum
    Pose("EH AE EY", "C"),
    Pose("AH", "C", "D", 0.2),
    Pose("AA AY AW", "D"),
    Pose("AO ER OW OY", "E"),
    Pose("UW UH W", "F"),
    Pose("F V", "G"),
    Pose("L", "B", "H", 0.12),
)
GLIDES = {"EY": "B", "AY": "B", "OW": "F", "AW": "E", "OY": "B"}  # the shape that each diphthong ends in
GLIDE_FROM = 0.6

SMOOTHING_SECONDS = 0.035
SWITCH_MARGIN = 0.15
SHORTEST_SHAPE = 0.06


@dataclass(frozen=True)
class MouthEvent(Event):
    """From `time` on, until the next such event, the mouth has `shape`."""

    type: ClassVar[str] = "mouth"
    shape: str


class MouthDecoder:
    """Pools the phones that look alike before it decides, so a doubt among them never moves the mouth."""

    def __init__(self, info: ModelInfo, *, basic: bool = False) -> None:
        if info.task != "phonemes":
            raise TimbrelError("mouth shapes need a phoneme model, such as `phonemes`")
        named = {phone: index for index, pose in enumerate(POSES) for phone in pose.phones.upper().split()}
        self._pooling = np.eye(len(POSES))[[named.get(label.upper(), 1) for label in info.labels]]
        self._step = info.step
        self._keep = float(np.exp(-info.step / SMOOTHING_SECONDS))
        self._renamed = BASIC_SHAPES if basic else {}
        self._evidence = np.zeros(len(POSES))
        self._row = self._pose = 0
        self._pose_row = self._shape_row = -round(1 / info.step)
        self._shape = ""

    def decode(self, posteriors: Floats) -> list[MouthEvent]:
        events = []
        # Squared, or in any doubt the many small chances of the consonants would add up to B.
        poses = np.square(posteriors) @ self._pooling + 1e-12
        for pooled in (1 - self._keep) * poses / poses.sum(axis=1, keepdims=True):
            self._evidence *= self._keep
            self._evidence += pooled
            if (self._row - self._shape_row) * self._step >= SHORTEST_SHAPE - 1e-9:
                shape = self._choose()
                if shape != self._shape:
                    self._shape, self._shape_row = shape, self._row
                    # The smoothed evidence turns about a row after the sound does.
                    events.append(MouthEvent(round(max(0, self._row - 1) * self._step, 6), shape))
            self._row += 1
        return events

    def _choose(self) -> str:
        best = int(self._evidence.argmax())
        if self._evidence[best] > self._evidence[self._pose] + SWITCH_MARGIN:
            self._pose, self._pose_row = best, self._row
        pose = POSES[self._pose]
        held = (self._row - self._pose_row) * self._step >= pose.held_after
        shape = pose.held_shape if pose.held_shape and held else pose.shape
        return self._renamed.get(shape, shape)


def mouth_cues(mouths: Sequence[MouthEvent], phones: Sequence[Span], end: float) -> list[Span]:
    """Gapless shapes for a whole recording. Only now is a diphthong's length known, and so where it glides."""
    glides = [Span(start + GLIDE_FROM * (stop - start), stop, GLIDES[phone]) for start, stop, phone in phones
              if phone in GLIDES and (1 - GLIDE_FROM) * (stop - start) >= SHORTEST_SHAPE]  # fmt: skip
    glide_starts, mouth_times = [glide.start for glide in glides], [mouth.time for mouth in mouths]

    def shape_at(time: float) -> str:
        glide, mouth = bisect_right(glide_starts, time), bisect_right(mouth_times, time)
        if glide and time < glides[glide - 1].end:
            return glides[glide - 1].label
        return mouths[mouth - 1].shape if mouth else REST

    times = sorted({0.0, *mouth_times, *glide_starts, *(glide.end for glide in glides)})
    # Where the two kinds of boundary nearly meet, the sliver between them takes the next shape.
    changes = [
        LabelEvent(time, shape_at(time if following - time >= SHORTEST_SHAPE - 1e-6 else following), 1.0)
        for time, following in pairwise([*times, np.inf])
    ]
    return spans_from_events(changes, end)
