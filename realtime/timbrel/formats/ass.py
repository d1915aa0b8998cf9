"""ASS karaoke subtitles, ready to sing from.

Lines take turns in an upper and a lower place, so the next one is always there to be read and none ever moves.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from timbrel.errors import TimbrelError
from timbrel.formats.ass_style import HEIGHT, MARGIN, WIDTH, Style, ass_colour
from timbrel.formats.clock import checked_time, clock
from timbrel.formats.fragments import Fragment, join_fragments, split_line
from timbrel.formats.layout import columns, shown_lines
from timbrel.lyrics.alignment import Alignment, TimedLine
from timbrel.lyrics.words import is_word

BREAK, LEAD_IN, HOLD = 5.0, 4.0, 0.4
COUNT_IN_DOTS, COUNT_IN_BEAT = 3, 0.8

_STYLE_FIELDS = (
    "Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, Underline, "
    "StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, MarginV, "
    "Encoding"
)
_EVENT_FIELDS = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
# ASS has no escape that every player knows, so look-alikes stand in for braces, backslashes and a name's commas.
_NEUTRAL, _TYPED = str.maketrans("{}\\", "❴❵∖"), str.maketrans("❴❵∖", "{}\\")
_NAME_COMMA = "‚"
_DOT = "m 0 {r} b 0 {a} {a} 0 {r} 0 b {b} 0 {d} {a} {d} {r} b {d} {b} {b} {d} {r} {d} b {a} {d} 0 {b} 0 {r}"


@dataclass
class _Showing:
    line: TimedLine
    is_upper: bool
    start: float
    end: float
    counts_in: bool


def dumps(alignment: Alignment, style: Style | None = None, *, title_card: bool = False) -> str:
    style = style or Style()
    longest = style.row_columns * style.rows - 10
    lines = [
        part
        for line in alignment.lines
        # Players wrap only at spaces.
        for part in shown_lines([line], longest if " " in line.text else style.row_columns)
    ]
    singers = list(dict.fromkeys(line.singer for line in lines if line.singer))
    showings = _schedule(lines)
    events = list(_title_card(alignment, showings[0].start)) if title_card and showings else []
    for showing in showings:
        style_name = "Duet" if showing.line.singer in singers[1:2] else "Lyrics"
        events += [*_count_in(showing, style, style_name), _line_event(showing, style, style_name)]
    info = {"Title": alignment.title, "Artist": alignment.artist, "ScriptType": "v4.00+", "WrapStyle": "0"}
    info |= {"ScaledBorderAndShadow": "yes", "PlayResX": str(WIDTH), "PlayResY": str(HEIGHT), "YCbCr Matrix": "None"}
    rows = [
        "[Script Info]",
        *(f"{key}: {' '.join(value.split())}" for key, value in info.items() if value),
        f"\n[V4+ Styles]\nFormat: {_STYLE_FIELDS}",
        _style_row("Lyrics", style, style.sung, style.unsung),
        _style_row("Duet", style, style.duet, style.duet_unsung),
        *([_style_row("Title", style, style.unsung, style.unsung)] if title_card else []),
        f"\n[Events]\nFormat: {_EVENT_FIELDS}",
        *events,
    ]
    return "\n".join(rows) + "\n"


def _schedule(lines: list[TimedLine]) -> list[_Showing]:
    """Each line shows as soon as its place is free. A break clears the screen, and the upper place is first again."""
    showings: list[_Showing] = []
    occupants: dict[bool, _Showing] = {}
    sung_until = passage_start = 0.0
    for line in lines:
        opens = not showings or line.start - sung_until >= BREAK
        if opens:
            passage_start, occupants = max(line.start - LEAD_IN, 0.0), {}
        is_upper = opens or not showings[-1].is_upper
        start = passage_start
        if before := occupants.get(is_upper):
            before.end = max(min(before.end, line.start - 1.0), before.line.end)
            start = before.end
        counts_in = opens and line.start >= COUNT_IN_DOTS * COUNT_IN_BEAT
        # A line without word times has no sweep to show when it is sung, so it shows only then.
        span = (min(start, line.start), line.end + HOLD) if line.words else (line.start, line.end)
        occupants[is_upper] = _Showing(line, is_upper, *span, counts_in)
        showings.append(occupants[is_upper])
        sung_until = max(sung_until, line.end)
    return showings


def _style_row(name: str, style: Style, sung: str, unsung: str) -> str:
    colours = ",".join(map(ass_colour, (sung, unsung, style.outline)))
    shape = f"-1,0,0,0,100,100,0,0,1,{style.size / 20:.1f},{style.size / 45:.1f}"
    return f"Style: {name},{style.font},{style.size},{colours},&H80000000,{shape},2,{MARGIN},{MARGIN},{MARGIN},1"


def _event(start: float, end: float, style: str, text: str, *, name: str = "", margin: int = 0) -> str:
    times = ",".join(clock(time, digits=2, hours=1) for time in (start, end))
    return f"Dialogue: 0,{times},{style},{_neutral(name).replace(',', _NAME_COMMA)},0,0,{margin},,{text}"


def _neutral(text: str) -> str:
    return text.translate(_NEUTRAL).strip("\n").replace("\n", r"\N")


def _line_event(showing: _Showing, style: Style, style_name: str) -> str:
    line = showing.line
    text = "" if showing.is_upper else r"{\an8}"
    at = max(round(showing.start * 100), 0)
    for fragment in split_line(line):
        # Durations are differences of rounded times, so that no error adds up along the line.
        start = max(round(fragment.start * 100), at)
        end = max(round(fragment.end * 100), start)
        if start > at:
            text += rf"{{\k{start - at}}}"
        text += rf"{{\kf{end - start}}}{_neutral(fragment.text)}"
        at = end
    if not line.words:
        text += _neutral(line.text)
    gap = style.size // 6
    margin = (HEIGHT - style.divide if showing.is_upper else style.divide) + gap
    return _event(showing.start, showing.end, style_name, text, name=line.singer or "", margin=margin)


def _count_in(showing: _Showing, style: Style, style_name: str) -> Iterator[str]:
    """Dots over the line, of which the last goes out as the singer comes in."""
    if not showing.counts_in:
        return
    line, size = showing.line, style.size * 0.4
    start = line.words[0].start if line.words else line.start
    rows = sum(columns(row) // style.row_columns + 1 for row in line.text.strip().split("\n"))
    y = style.divide - rows * style.size - style.size // 2
    dot = _DOT.format(r=round(size / 2), d=round(size), a=round(size * 0.224), b=round(size * 0.776))
    for i in range(COUNT_IN_DOTS):
        x = WIDTH // 2 + round((i - (COUNT_IN_DOTS - 1) / 2) * size * 1.8)
        text = rf"{{\an5\pos({x},{y})\p1}}{dot}"
        yield _event(max(line.start - LEAD_IN, 0), start - i * COUNT_IN_BEAT, style_name, text)


def _title_card(alignment: Alignment, until: float) -> Iterator[str]:
    if alignment.title and until >= 2:
        artist = rf"\N{{\fscx65\fscy65}}{_neutral(alignment.artist)}" if alignment.artist else ""
        yield _event(0, min(until, 6.0), "Title", rf"{{\an5\fad(0,500)}}{_neutral(alignment.title)}{artist}")


def loads(text: str) -> Alignment:
    import warnings

    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):
            script = pysubs2.SSAFile.from_string(text, "ssa" if "[V4 Styles]" in text else "ass")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise TimbrelError(f"the ASS is damaged: {error}") from error
    # Aegisub's karaoke templates leave the timed lines as comments, and add events that are only effects.
    events = [
        event
        for event in script.events
        if (event.effect == "karaoke" or not event.is_comment) and event.effect != "fx" and event.style != "Title"
    ]
    lines = (_read_event(event.text, event.start / 1000, event.end / 1000, event.name) for event in events)
    title, artist = (script.info.get(key) or None for key in ("Title", "Artist"))
    return Alignment(tuple(filter(None, lines)), title=title, artist=artist)


def _read_event(text: str, start: float, end: float, name: str) -> TimedLine | None:
    singer = name.translate(_TYPED).replace(_NAME_COMMA, ",").strip() or None
    fragments = [Fragment("", checked_time(start), start)]
    for i, part in enumerate(re.split(r"\{([^{}]*)\}", text)):
        if i % 2 == 0:
            typed = re.sub(r"\\[Nnh]", " ", part).translate(_TYPED)
            fragments[-1] = fragments[-1]._replace(text=fragments[-1].text + typed)
        elif re.search(r"\\p[1-9]", part):
            return None
        else:
            for duration in re.findall(r"\\(?:k[fo]?|K)(\d{1,7}(?:\.\d+)?)", part):
                fragments.append(
                    Fragment("", fragments[-1].end, checked_time(fragments[-1].end + float(duration) / 100))
                )
    if len(fragments) > 1:
        return join_fragments(fragments, singer=singer)
    typed = " ".join(fragments[0].text.split())
    return TimedLine(typed, start, max(checked_time(end), start), singer=singer) if is_word(typed) else None
