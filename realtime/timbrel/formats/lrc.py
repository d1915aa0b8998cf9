"""LRC, which stamps lines, and enhanced LRC, which also stamps words."""

import re
from bisect import bisect_right

from timbrel.errors import TimbrelError
from timbrel.formats.clock import checked_time, clock, read_clock
from timbrel.formats.fragments import read_stamped, stamp_words
from timbrel.formats.layout import shown_lines
from timbrel.lyrics.alignment import Alignment, TimedLine
from timbrel.lyrics.words import is_word

_TIME = r" ?(\d{1,4}(?::\d\d?){1,2}(?:[.,:]\d{1,6})?) ?"
_LINE_STAMP = re.compile(rf"\[{_TIME}\]")
_LEADING_STAMPS = re.compile(rf"(?:\[{_TIME}\] ?)+")
_WORD_STAMP = re.compile(rf"[<\[]{_TIME}[>\]]")
_TAG = re.compile(r"\[(ti|ar|al|au|lr|by|re|ve|id|la|length|offset|tool|encoding|#) ?:(.*)\]$", re.I)
# LRC has these marks for the singers of a duet, and no others.
_SINGER = re.compile(r"([MFD]|v\d):")
_CLEARING_PAUSE = 2.0
_LAST_LINE_SECONDS = 5.0
_MOST_REPEATED = 1_000_000


def dumps(alignment: Alignment) -> str:
    return _write(alignment, enhanced=False)


def dumps_enhanced(alignment: Alignment) -> str:
    return _write(alignment, enhanced=True)


def _write(alignment: Alignment, *, enhanced: bool) -> str:
    tags = {"ti": alignment.title, "ar": alignment.artist}
    rows = [f"[{key}:{_escape(value)}]" for key, value in tags.items() if value]
    lines = shown_lines(alignment.lines)
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        singer = f"{line.singer}: " if _SINGER.fullmatch(f"{line.singer}:") else ""
        if enhanced and line.words:
            text = stamp_words(line, lambda time: f"<{_stamp(time)}>", _escape)
        else:
            text = _escape(line.text)
        rows.append(f"[{_stamp(line.start)}]{singer}{text}")
        if not following or following.start - line.end >= _CLEARING_PAUSE:
            rows.append(f"[{_stamp(line.end)}]")
    return "\n".join(rows) + "\n"


def _stamp(seconds: float) -> str:
    return clock(seconds, digits=2, hours=0)


def _escape(text: str) -> str:
    """LRC has no escapes, so text that looks like a stamp gets round brackets."""
    return _WORD_STAMP.sub(r"(\1)", " ".join(text.split()))


def loads(text: str) -> Alignment:
    """Rows without a stamp go with the row above, after a line break."""
    tags: dict[str, str] = {}
    entries: list[tuple[list[float], list[str]]] = []
    for row in text.split("\n"):
        row = " ".join(row.split())
        if tag := _TAG.match(row):
            tags[tag[1].lower()] = tag[2].strip()
        elif stamps := _LEADING_STAMPS.match(row):
            entries.append(([_seconds(time) for time in _LINE_STAMP.findall(stamps[0])], [row[stamps.end() :]]))
        elif re.match(r"\[\d+:\d", row):
            raise TimbrelError(f"the stamp of {row[:40]!r} is not of the form [mm:ss.xx]")
        elif stamp := _WORD_STAMP.match(row):
            entries.append(([_seconds(stamp[1])], [row]))
        elif is_word(row):
            entries = entries or [([0.0], [""])]
            entries[-1][1].append(row)
    if sum(len(times) * sum(map(len, rows)) for times, rows in entries) > len(text) + _MOST_REPEATED:
        raise TimbrelError(f"its stacked stamps repeat more than the limit of {_MOST_REPEATED:,} characters")
    offset = _offset(tags.get("offset") or "0")
    starts = sorted({time - offset for times, _ in entries for time in times})
    lines = []
    for times, rows in entries:
        typed = "\n".join(rows)
        for time in times:
            start = time - offset
            end = starts[bisect_right(starts, start)] if start < starts[-1] else None
            lines.append(_line(typed, start, end, shift=start - times[0]))
    return Alignment(tuple(filter(None, lines)), title=tags.get("ti") or None, artist=tags.get("ar") or None)


def _line(typed: str, start: float, end: float | None, *, shift: float) -> TimedLine | None:
    mark = _SINGER.match(typed)
    singer = mark[1] if mark else None
    parts = _WORD_STAMP.split(typed[mark.end() :].lstrip(" ") if mark else typed)
    start = max(start, 0.0)
    if len(parts) == 1:
        end = start + _LAST_LINE_SECONDS if end is None else max(end, start)
        return TimedLine(parts[0], start, end, singer=singer) if is_word(parts[0]) else None
    times = [max(_seconds(time) + shift, 0.0) for time in parts[1::2]]
    last_end = min(end or 0.0, times[-1] + _LAST_LINE_SECONDS)
    return read_stamped(parts[::2], [min(start, times[0]), *times], last_end, singer)


def _seconds(stamp: str) -> float:
    # Some editors write hundredths after a second colon.
    return read_clock(re.sub(r"^(\d+:\d+):(\d+)$", r"\1.\2", stamp))


def _offset(milliseconds: str) -> float:
    if not (match := re.fullmatch(r"([-+]?) ?(\d{1,9}(?:\.\d+)?) ?(?:ms)?", milliseconds.replace("−", "-"))):
        raise TimbrelError(f"[offset:{milliseconds[:20]}] is not a number of milliseconds")
    return checked_time(float(match[1] + match[2]) / 1000)
