"""What recognisers and followers report. Times are seconds from the start of the audio."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar


@dataclass(frozen=True)
class Event:
    type: ClassVar[str]
    time: float

    def to_dict(self) -> dict[str, Any]:
        """The event as JSON data, under its attributes' names."""
        return {"type": self.type} | {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(frozen=True)
class LabelEvent(Event):
    """From `time` on, until the next such event, the sound is `label`."""

    type: ClassVar[str] = "label"
    label: str
    confidence: float
    also: tuple[str, ...] = ()  # what else sounds, strongest first, from a model that hears several at once

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "type": self.type,
            "time": self.time,
            "label": self.label,
            "confidence": self.confidence,
        }
        return data | {"also": list(self.also)} if self.also else data


@dataclass(frozen=True)
class WordEvent(Event):
    """The singer is now on word `index` of the whole lyrics, counted from 0."""

    type: ClassVar[str] = "word"
    index: int
    line: int
    text: str
    confidence: float


@dataclass(frozen=True)
class LineEvent(Event):
    """Line `line` is the one to read now. It comes while the line before is ending, and after a jump."""

    type: ClassVar[str] = "line"
    line: int
    text: str


@dataclass(frozen=True)
class StatusEvent(Event):
    """The follower is now `waiting` for a line, `following`, `lost`, `held`, or past the last word: `ended`."""

    type: ClassVar[str] = "status"
    status: str


@dataclass(frozen=True)
class SongEvent(Event):
    """Song `song` of the set list, counted from 0, is now followed from its start."""

    type: ClassVar[str] = "song"
    song: int
    title: str | None
