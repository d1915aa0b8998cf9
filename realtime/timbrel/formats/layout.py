"""Breaking lines that are too long to show, such as lyrics pasted as one block."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from unicodedata import east_asian_width

from timbrel.formats.fragments import word_offsets
from timbrel.lyrics.alignment import TimedLine

# A typed line up to LONGEST columns wide is left alone. Past that, it is broken to lines of an ordinary width.
LONGEST, ORDINARY = 120, 48
_LINE_PAUSE = 1.0


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(char) in "WF") for char in text)


def shown_lines(lines: Iterable[TimedLine], longest: int = LONGEST) -> list[TimedLine]:
    return [
        part
        for line in lines
        for part in (break_line(line, min(longest, ORDINARY)) if columns(line.text) > longest else [line])
    ]


def break_line(line: TimedLine, width: int = ORDINARY) -> list[TimedLine]:
    """Lines of at most `width` columns, broken where the singer pauses and the punctuation agrees."""
    words = line.words
    if not words:
        return [line]
    offsets = [0, *word_offsets(line)[1:], len(line.text)]
    pauses = [0.0, *(after.start - before.end for before, after in pairwise(words)), 0.0]

    # costs[i] is the cheapest way to end a line before word i.
    costs, starts = [0.0], [0]
    for end in range(1, len(words) + 1):
        last = words[end - 1]
        reward = 2 * min(max(pauses[end], 0), 0.6) + min(last.end - last.start, 1.0)
        reward += 0.8 * (not last.text[-1].isalnum()) + 0.5 * (end < len(words) and _opens_line(words[end].text))
        options: list[tuple[float, int]] = []
        for start in reversed(range(end)):
            length = columns(line.text[offsets[start] : offsets[end]].rstrip())
            if options and (length > width or pauses[start + 1] >= _LINE_PAUSE):
                break
            options.append((costs[start] + 1.2 + 4 * max(0.6 - length / width, 0) ** 2 - reward, start))
        cost, start = min(options)
        costs.append(cost)
        starts.append(start)

    parts, end = [], len(words)
    while end:
        start = starts[end]
        text = line.text[offsets[start] : offsets[end]].strip()
        times = (words[start].start if start else line.start, words[end - 1].end if end < len(words) else line.end)
        parts.append(replace(line, text=text, start=times[0], end=times[1], words=words[start:end]))
        end = start
    return parts[::-1]


def _opens_line(word: str) -> bool:
    return word[0].isupper() and word[:2] not in ("I", "I'", "I’")
