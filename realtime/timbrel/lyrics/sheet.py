"""Lyrics as people paste them: telling what is sung from section names, singers' names and repeat marks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from timbrel.lyrics.alignment import TimedLine
from timbrel.lyrics.words import is_word

MOST_REPEATS = 32
_STANZA_PAUSE = 2.0

_CHORUSES = "chorus|refrain|estribillo|ritornello"
# These are no words of a song, so they are markers even with nothing around them.
_PLAIN_SECTIONS = (
    rf"(?:pre|post)?[- ]?(?:{_CHORUSES})|verse|bridge|intro|outro|instrumental|interlude"
    r"|couplet|strophe|strofa|estrofa|pr[eé][- ]?(?:coro|refrain|hook)"
)
_SECTIONS = (
    rf"{_PLAIN_SECTIONS}|hook|coda|break(?:down)?|(?:guitar |piano |sax |drum )?solo|tag|vamp|ending|spoken|rap|skit"
    r"|drop|part|coro|verso|puente|pont|ponte|refr[aã]o|refr[aá]n|vers|zwischenspiel|ref\.?|instrumental break"
)
_COUNT = r"[x×*] ?(\d{1,3})|(\d{1,3}) ?(?:[x×]|times|veces|fois|mal|volte)"
_REPEAT = re.compile(
    rf"(?:[(\[{{] ?(?:(?:repeat )?(?:{_COUNT})|repeat|bis|(?:repeat )?twice) ?[)\]}}]"
    r"|(?<!\S)(?:[x×](\d\d?)|(\d\d?)[x×]))[.:]?$",
    re.I,
)
_SECTION = re.compile(
    rf"(?:repeat |final |last |first |second |third |\d(?:st|nd|rd|th|\.) )?(?P<kind>{_SECTIONS})"
    r"(?P<number> ?#?\d{1,2}| [ivx]{1,4}| [a-d]| one| two| three| four)?",
    re.I,
)
_BRACKETED = re.compile(r"\[[^\[\]]{1,120}\]:?")
_PREFIX = re.compile(r"(?:\[([^\[\]:]{1,40}):?\]:?|\(([^():]{1,40}):\)|([^\s:\[(][^:\[(]{0,39}?) ?[:：](?!\S)) ?")
_VOICES = re.compile(
    r"[pv] ?\d|[mfd]|both|all|male|female|duet|together|choir|(?:singer|voice) ?\w|ambos|beide|tutti", re.I
)
_SUNG_BEFORE_COLON = re.compile(
    r"(?:\w+ )?(?:say(?:s|ing|in')?|said|sing(?:ing|in')?|listen|look|question|answer|remember|oh|hey|yeah|no|yes|well"
    r"|so|and|but|like|now|one|two|three|first|second|dime|dice|dis|dit|sag|sagt)",
    re.I,
)
_CHORD = r"[A-G][#b]?(?:m|maj|min|dim|aug|sus|add)?\d{0,2}(?:sus\d)?(?:/[A-G][#b]?)?"
_PAGE_FURNITURE = re.compile(
    r"\A\s*\d+ Contributors?.*?(?:Lyrics|$)|^You might also like(?=$|\[|[A-Z\d])|^See .* Live ?Get tickets.*$"
    r"|(?:(?<=[^\s\d])|^)\d*Embed\s*\Z|^\[(?:ti|ar|al|by|au|re|ve|length|offset):.*\]$",
    re.M,
)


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


@dataclass
class _Marker:
    section: str | None = None
    singer: str | None = None
    times: int = 1


def read_sheet(text: str) -> Sheet:
    rows = list(_rows(text))
    singers = _singers(rows)
    builder = _SheetBuilder()
    for row in rows:
        builder.read(row, singers)
    builder.close_section()
    return builder.sheet


def sheet_from_timed(cues: Sequence[TimedLine]) -> Sheet:
    """The lines of a timed file. The first row of a cue takes its start, and the last its end."""
    singers = _singers([row for cue in cues for row in cue.text.split("\n")])
    builder = _SheetBuilder()
    lines = builder.sheet.lines
    for cue in cues:
        if lines and cue.start - (lines[-1].end or cue.start) >= _STANZA_PAUSE:
            builder.blank()
        first = len(lines)
        for row in filter(None, cue.text.split("\n")):
            # The stamps say how often a line is sung, so repeat marks are only taken off.
            builder.read(_split_repeat(" ".join(row.split()))[0], singers)
        for line in lines[first:]:
            line.singer, line.section = cue.singer or line.singer, cue.section or line.section
        if len(lines) > first:
            lines[first].start = None if cue.text.startswith("\n") else cue.start
            # LRC does not say when its last line ends.
            lines[-1].end = None if cue is cues[-1] else cue.end
    return Sheet(lines, list(range(len(lines))))


def _is_marker(row: str) -> bool:
    return _marker(_split_repeat(row)[0], set()) is not None


def _rows(text: str) -> Iterator[str]:
    """The lines without a web page's or a chord sheet's extras, and with each section name on a line of its own."""
    text = re.sub(r"<br ?/?>\n?", "\n", _PAGE_FURNITURE.sub("", text), flags=re.I)
    if len(set(re.findall(rf"\[({_CHORD})\](?=\S)", text))) > 1:
        text = re.sub(rf"\[{_CHORD}\]", "", text)
    rows = [" ".join(row.split()) for row in text.split("\n")]
    # A row of plain capitals may be sung, as in "A B C": it takes a chord such as Am or G7 to make a chord sheet.
    has_chord_rows = any(_is_chord_row(row) and re.search(r"\S\S", row) and len(set(row.split())) > 1 for row in rows)
    for row in rows:
        if has_chord_rows and _is_chord_row(row):
            continue
        start = 0
        for bracket in _BRACKETED.finditer(row):
            if _SECTION.match(bracket[0][1:]) and not _REPEAT.match(row[bracket.end() :].lstrip()):
                yield from filter(None, (row[start : bracket.start()].strip(), bracket[0]))
                start = bracket.end()
        if not start or row[start:]:
            yield row[start:].strip()


def _is_chord_row(row: str) -> bool:
    return bool(re.fullmatch(rf"{_CHORD}(?:[ |]+{_CHORD})*", row))


def _split_repeat(row: str) -> tuple[str, int]:
    if not (mark := _REPEAT.search(row, max(len(row) - 24, 0))):
        return row, 1
    times = int(next(filter(None, mark.groups()), 2))
    return row[: mark.start()].rstrip(), min(max(times, 1), MOST_REPEATS)


def _name(prefix: re.Match[str]) -> str:
    return next(filter(None, prefix.groups())).strip()


def _singers(rows: list[str]) -> set[str]:
    """The names that head lines. One capitalised word before a colon may well be sung, so it takes two such names."""
    names: Counter[str] = Counter()
    first_is_named = None
    for row in filter(None, rows):
        prefix = _PREFIX.match(row)
        name = _name(prefix) if prefix else ""
        words = [word for word in name.split() if word not in ("&", "and", "+")]
        is_name = 0 < len(words) <= 3 and all(word[0].isupper() or word.isdigit() for word in words)
        is_name = is_name and not _SUNG_BEFORE_COLON.fullmatch(name)
        if _label(name, set()) or (not name and _is_marker(row)):
            continue
        if is_name or _VOICES.fullmatch(name):
            names[name] += 1
        if first_is_named is None:
            first_is_named = name in names
    voices = {name for name in names if _VOICES.fullmatch(name)}
    is_cast = len(names) > 1 and (first_is_named or voices or min(names.values()) > 1)
    return set(names) if is_cast else voices


def _label(name: str, singers: set[str]) -> _Marker | None:
    """The marker that `name` is if it names a known singer, or a section and perhaps who sings it."""
    if name in singers:
        return _Marker(singer=name)
    name, times = _split_repeat(name)
    section, *singer = re.split(r" ?: ?| [-–—] ", name, maxsplit=1)
    section, more = _split_repeat(section)
    if _SECTION.fullmatch(section):
        return _Marker(section, "".join(singer) or None, times * more)
    return None


def _marker(row: str, singers: set[str]) -> _Marker | None:
    """The marker that a whole line is, if any."""
    name = row.strip("[](){}<>*_#=~-–—:： 【】")
    if len(name) > 120:
        return None
    if name.count("(") > name.count(")"):
        name += ")"
    is_bracketed = bool(_BRACKETED.fullmatch(row))
    is_dressed = (name != row and not row.startswith(name)) or row.endswith((":", "："))
    if marker := _label(name, singers):
        if not marker.section:
            return marker if is_dressed else None
        if marker.singer:
            return marker if is_bracketed or (row[0], row[-1]) == ("(", ")") else None
        section = _SECTION.fullmatch(marker.section)
        is_plain = section and ((section["number"] or "").strip(" #").isdigit() or _is_plain(section["kind"]))
        return marker if is_dressed or is_plain else None
    return _Marker(section=name) if is_bracketed and is_word(name) else None


def _is_plain(kind: str) -> bool:
    return bool(re.fullmatch(_PLAIN_SECTIONS, kind, re.I)) and (kind.lower() != "bridge" or kind[0].isupper())


class _SheetBuilder:
    def __init__(self) -> None:
        self.sheet = Sheet()
        self._singer: str | None = None
        self._section: str | None = None
        self._stanza: list[int] = []
        self._stanzas = 0
        self._times = 1
        self._awaits_lines = self._is_set_apart = False
        self._written: dict[str, list[int]] = {}

    def read(self, row: str, singers: set[str]) -> None:
        if not row:
            self.blank()
            return
        row, times = _split_repeat(row)
        if marker := _marker(row, singers):
            marker.times *= times
            self.mark(marker)
            return
        if (prefix := _PREFIX.match(row)) and (marker := _label(_name(prefix), singers)):
            self.mark(marker)
            row = row[prefix.end() :]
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
        written = self._written.get(key := _section_key(self._section or ""))
        if not written or not re.match(_CHORUSES, key):
            return False
        return re.findall(r"\w+", self.sheet.lines[written[0]].text.lower())[:2] != re.findall(r"\w+", text.lower())[:2]

    def mark(self, marker: _Marker) -> None:
        if marker.section:
            self.close_section()
            self._section, self._times, self._awaits_lines = marker.section, marker.times, True
            self._is_set_apart = False
        if marker.singer:
            self._singer = marker.singer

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
            self._written[_section_key(self._section)] = self._stanza
        self._stanza, self._times, self._awaits_lines = [], 1, False
        self._stanzas += 1

    def close_section(self) -> None:
        """A section name with no lines of its own stands for the lines last written under that name."""
        self.blank()
        if self._awaits_lines and self._section:
            self.sheet.order += self._written.get(_section_key(self._section), []) * self._times
        self._times, self._awaits_lines = 1, False


def _section_key(section: str) -> str:
    return re.sub(r"^(?:repeat|final|last) |\W", "", section.lower())
