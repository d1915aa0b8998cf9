"""The timed blocks of text that SRT and WebVTT share."""

import re
from collections.abc import Iterator

from timbrel.errors import TimbrelError
from timbrel.formats.clock import read_clock

TIME = r"\d{1,4}(?::\d\d?){1,2}(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"({TIME}(?::\d{{3}})?) ?(?:--?|[–—])> ?({TIME}(?::\d{{3}})?)(?: .*)?$")


def read_cues(text: str) -> Iterator[tuple[float, float, list[str]]]:
    """Each cue's start, end and rows of text. Counters, cue names, headers and notes are left out."""
    rows = [" ".join(row.split()) for row in text.split("\n")]
    timings = [(i, timing) for i, row in enumerate(rows) if (timing := _timing(row, i + 1))]
    for (at, timing), (following, _) in zip(timings, [*timings[1:], (len(rows), None)], strict=False):
        body = rows[at + 1 : following]
        if following < len(rows):
            above = next((i for i in reversed(range(len(body))) if body[i]), None)
            if above is not None and (body[above].isdecimal() or (above > 0 and not body[above - 1] and body[-1])):
                del body[above:]
        # Some tools leave blank rows inside a cue, so only WebVTT's own blocks end it early.
        ends = (i for i, row in enumerate(body) if i and not body[i - 1] and re.match(r"(NOTE|STYLE|REGION)\b", row))
        start, end = (read_clock(re.sub(r":(\d{3})$", r".\1", time)) for time in timing.groups())
        if end < start:
            raise TimbrelError(f"the cue on line {at + 1} ends before it starts")
        yield start, end, list(filter(None, body[: next(ends, None)]))


def _timing(row: str, number: int) -> re.Match[str] | None:
    timing = _TIMING.match(row)
    if not timing and "-->" in row and re.match(r"-?\d+[:.]\d", row):
        raise TimbrelError(f"line {number} is not of the form 00:00:01,000 --> 00:00:02,000")
    return timing
