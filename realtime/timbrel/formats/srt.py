"""SubRip subtitles, which time lines only."""

import re

from timbrel.formats.clock import clock
from timbrel.formats.cues import read_cues
from timbrel.formats.layout import shown_lines
from timbrel.lyrics.alignment import Alignment, TimedLine
from timbrel.lyrics.words import is_word

_STYLING = re.compile(r"</?(?:[bius]|font)(?: [^<>]*)?>|\{\\[^{}]*\}|\{/?[biu]\}", re.I)
# SRT has no escapes. An invisible character keeps players from reading lyrics as styling or as a cue's times.
_MISREAD = re.compile(r"(?<=<)(?=[/A-Za-z])|(?<=\{)(?=\S)|(?<=\\)(?=[A-Za-z])|(?<=[-–—])(?=>)")
_WORD_JOINER = "\u2060"


def dumps(alignment: Alignment) -> str:
    return "".join(
        f"{number}\n{clock(line.start, point=',')} --> {clock(line.end, point=',')}\n"
        f"{_MISREAD.sub(_WORD_JOINER, line.text.strip())}\n\n"
        for number, line in enumerate(shown_lines(alignment.lines), 1)
    )


def loads(text: str) -> Alignment:
    lines = []
    for start, end, rows in read_cues(text):
        plain = (_STYLING.sub("", row).replace(_WORD_JOINER, "").strip("♪♫ ") for row in rows)
        if is_word(typed := "\n".join(filter(None, plain))):
            lines.append(TimedLine(typed, start, end))
    return Alignment(tuple(lines))
