"""WebVTT, with a time tag before each word."""

import html
import re
from functools import partial

from timbrel.formats.clock import clock, read_clock
from timbrel.formats.cues import TIME, read_cues
from timbrel.formats.fragments import read_stamped, stamp_words
from timbrel.formats.layout import shown_lines
from timbrel.lyrics.alignment import Alignment, TimedLine
from timbrel.lyrics.words import clean_text, is_word

_escape = partial(html.escape, quote=False)


def dumps(alignment: Alignment) -> str:
    return "WEBVTT\n" + "".join(f"\n{_cue(line)}\n" for line in shown_lines(alignment.lines))


def _cue(line: TimedLine) -> str:
    latest = round(line.start, 3)

    def tag(time: float) -> str:
        """Tags must rise strictly, and lie strictly inside the cue."""
        nonlocal latest
        if not latest < round(time, 3) < round(line.end, 3):
            return ""
        latest = round(time, 3)
        return f"<{clock(latest)}>"

    voice = f"<v {_escape(line.singer)}>" if line.singer else ""
    text = stamp_words(line, tag, _escape) if line.words else _escape(line.text.strip())
    return f"{clock(round(line.start, 3))} --> {clock(round(line.end, 3))}\n{voice}{text}"


def loads(text: str) -> Alignment:
    cues = [(start, end, "\n".join(rows)) for start, end, rows in read_cues(text)]
    times_words = bool(re.search(f"<{TIME}>", text))
    lines = []
    for start, end, typed in cues:
        voice = re.match(r"<v(?:\.[^\s<>]*)? ([^<>]+)>", typed)
        singer = " ".join(_plain(voice[1]).split()) if voice else None
        parts = re.split(f"<({TIME})>", typed)
        texts = [_plain(part) for part in parts[::2]]
        # A cue of one word has no room for a tag.
        if len(parts) > 1 or (times_words and len(texts[0].split()) == 1):
            lines.append(read_stamped(texts, [start, *map(read_clock, parts[1::2])], end, singer))
        elif is_word(texts[0]):
            lines.append(TimedLine(re.sub(r"\s*\n\s*", "\n", texts[0].strip("♪♫ \n")), start, end, singer=singer))
    return Alignment(tuple(filter(None, lines)))


def _plain(text: str) -> str:
    return clean_text(html.unescape(re.sub(r"<rt>[^<>]*</rt>|</?[a-zA-Z][^<>]*>", "", text)))
