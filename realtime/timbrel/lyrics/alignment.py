"""Lyrics with times: what `align` returns, and what every lyric format reads and writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from timbrel.files import StrPath, write_text

if TYPE_CHECKING:
    from timbrel.formats.ass_style import Style
    from timbrel.lyrics.text import Word

DOUBTFUL_BELOW = 0.5


@dataclass(frozen=True, slots=True)
class TimedPhone:
    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Note:
    """`pitch` is a MIDI number, or None where it is not known. `golden` and `rap` are UltraStar's marks."""

    start: float
    end: float
    pitch: int | None = None
    golden: bool = False
    rap: bool = False


@dataclass(frozen=True, slots=True)
class TimedSyllable:
    text: str
    start: float
    end: float
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, slots=True)
class TimedWord:
    """A word as typed. Its syllables' texts, if it has any, join up to `text`."""

    text: str
    start: float
    end: float
    confidence: float = 1.0
    syllables: tuple[TimedSyllable, ...] = ()
    phones: tuple[TimedPhone, ...] = ()
    backing: bool = False

    @classmethod
    def from_phones(cls, word: Word, phones: Sequence[TimedPhone], confidence: float) -> TimedWord:
        """Time `word` and its syllables from the phones of whichever pronunciation was sung."""
        from timbrel.lyrics.syllables import split_syllables

        parts = split_syllables(word.text, tuple(phone.text for phone in phones))
        ends = accumulate(len(part.phones) for part in parts)
        syllables = tuple(
            TimedSyllable(part.text, phones[end - len(part.phones)].start, phones[end - 1].end)
            for part, end in zip(parts, ends, strict=True)
        )
        return cls(word.text, phones[0].start, phones[-1].end, confidence, syllables, tuple(phones), word.backing)


@dataclass(frozen=True, slots=True)
class TimedLine:
    """A line as typed. It has no `words` if it was read from a format that times only lines."""

    text: str
    start: float
    end: float
    words: tuple[TimedWord, ...] = ()
    singer: str | None = None
    section: str | None = None

    @property
    def confidence(self) -> float:
        """The mean over the lead singer's words: backing vocals are often too faint to find."""
        words = [word for word in self.words if not word.backing] or self.words
        return sum(word.confidence for word in words) / len(words) if words else 1.0

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL_BELOW


@dataclass(frozen=True, slots=True)
class Alignment:
    """`duration` is the length of the song, and `audio` the path of its file."""

    lines: tuple[TimedLine, ...]
    language: str | None = None
    duration: float | None = None
    title: str | None = None
    artist: str | None = None
    audio: str | None = None

    @property
    def words(self) -> list[TimedWord]:
        return [word for line in self.lines for word in line.words]

    @property
    def syllables(self) -> list[TimedSyllable]:
        return [syllable for word in self.words for syllable in word.syllables]

    @property
    def phones(self) -> list[TimedPhone]:
        return [phone for word in self.words for phone in word.phones]

    @property
    def confidence(self) -> float:
        return sum(line.confidence for line in self.lines) / len(self.lines) if self.lines else 0.0

    @property
    def has_notes(self) -> bool:
        return any(syllable.notes for syllable in self.syllables)

    def dumps(self, format: str = "json") -> str:
        """The text of a file in `format`, a name such as "lrc" or "ass"."""
        from timbrel.formats.lyrics import format_named

        return format_named(format).dumps(self)

    def save(self, path: StrPath, format: str | None = None, *, style: Style | None = None) -> None:
        """Write a file, in the format that its extension names unless `format` is given. `style` is for ASS."""
        from timbrel.formats.lyrics import check_target, output_format, render_file

        chosen = output_format(path, format)
        check_target(path, chosen, inputs=[self.audio] if self.audio else [])
        write_text(path, render_file(self, path, chosen, style))

    @staticmethod
    def load(path: StrPath) -> Alignment:
        """Read timed lyrics in any format that `save` writes."""
        from timbrel.formats.lyrics import read_alignment

        return read_alignment(path)
