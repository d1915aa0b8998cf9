"""The sung lines of a lyric sheet, and the order in which its marks say that they are sung."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from timbrel.lyrics.alignment import TimedLine
from timbrel.lyrics.markers import Marker, find_singers, is_chorus, line_marker, section_key, split_prefix, split_repeat
from timbrel.lyrics.pasted import pasted_rows
from timbrel.lyrics.words import is_word

_STANZA_PAUSE = 2.0


@dataclass
class SheetLine:
    text: str
    singer: str | None = None
    section: str | None = None
    stanza: int = 0
    start: float | None = None
    end: float | None = None


@dataclass
class Sheet:
    """The sung lines as typed, and their indexes in the order in which the marks say that they are sung."""

    lines: list[SheetLine] = field(default_factory=list)
    order: list[int] = field(default_factory=list)


def read_sheet(text: str) -> Sheet:
    rows = list(pasted_rows(text))
    singers = find_singers(rows)
    builder = _SheetBuilder()
    for row in rows:
        builder.read(row, singers)
    builder.close_section()
    return builder.sheet


def sheet_from_timed(cues: Sequence[TimedLine]) -> Sheet:
    """The lines of a timed file. The first row of a cue takes its start, and the last its end."""
    singers = find_singers([row for cue in cues for row in cue.text.split("\n")])
    builder = _SheetBuilder()
    lines = builder.sheet.lines
    for cue in cues:
        if lines and cue.start - (lines[-1].end or cue.start) >= _STANZA_PAUSE:
            builder.blank()
        first = len(lines)
        for row in filter(None, cue.text.split("\n")):
            # The stamps say how often a line is sung, so repeat marks are only taken off.
            builder.read(split_repeat(" ".join(row.split()))[0], singers)
        for line in lines[first:]:
            line.singer, line.section = cue.singer or line.singer, cue.section or line.section
        if len(lines) > first:
            lines[first].start = None if cue.text.startswith("\n") else cue.start
            # LRC does not say when its last line ends.
            lines[-1].end = None if cue is cues[-1] else cue.end
    return Sheet(lines, list(range(len(lines))))


class _SheetBuilder:
    def __init__(self) -> None:
        self.sheet = Sheet()
        self._singer: str | None = None
        self._section: str | None = None
        self._stanza: list[int] = []
        self._stanzas = 0
        self._times = 1
        self._singer_has_section = False
        # Whether the section's name has no lines under it yet, and whether a blank line came after the name.
        self._awaits_lines = self._is_set_apart = False
        self._written: dict[str, list[int]] = {}

    def read(self, row: str, singers: set[str]) -> None:
        if not row:
            self.blank()
            return
        row, times = split_repeat(row)
        if marker := line_marker(row, singers, inside_stanza=bool(self._stanza)):
            marker.times *= times
            self.mark(marker)
            return
        marker, row = split_prefix(row, singers)
        if marker:
            self.mark(marker)
        if is_word(row):
            self.sing(row, times)
        elif times > 1:
            self.repeat_stanza(times)

    def sing(self, text: str, times: int) -> None:
        if self._is_set_apart and self._awaits_lines and self._is_new_verse(text):
            self.close_section()
            self._section = None
        self._is_set_apart = False
        self._stanza += [len(self.sheet.lines)] * times
        self.sheet.lines.append(SheetLine(text, self._singer, self._section, self._stanzas))

    def _is_new_verse(self, text: str) -> bool:
        """After a chorus's name and a blank line, other words than the chorus's show that it was left unwritten."""
        written = self._written.get(section_key(self._section or ""))
        if not written or not is_chorus(self._section or ""):
            return False
        return re.findall(r"\w+", self.sheet.lines[written[0]].text.lower())[:2] != re.findall(r"\w+", text.lower())[:2]

    def mark(self, marker: Marker) -> None:
        if marker.section:
            self.close_section()
            self._section, self._times, self._awaits_lines = marker.section, marker.times, True
            self._is_set_apart = False
        # A singer who is named with a section sings that section only.
        if marker.singer or (marker.section and self._singer_has_section):
            self._singer, self._singer_has_section = marker.singer, bool(marker.section)

    def repeat_stanza(self, times: int) -> None:
        """A count on a line of its own closes the stanza above it, or else heads the one below."""
        self._times = times
        self.blank()

    def blank(self) -> None:
        if not self._stanza:
            self._is_set_apart = self._awaits_lines
            return
        self.sheet.order += self._stanza * self._times
        if self._awaits_lines and self._section:
            self._written[section_key(self._section)] = self._stanza
        self._stanza, self._times, self._awaits_lines = [], 1, False
        self._stanzas += 1

    def close_section(self) -> None:
        """A section name with no lines of its own stands for the lines last written under that name."""
        self.blank()
        if self._awaits_lines and self._section:
            self.sheet.order += self._written.get(section_key(self._section), []) * self._times
        self._times, self._awaits_lines = 1, False
