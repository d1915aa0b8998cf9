"""What played when: each label's share of the time, and a picture with one lane a label."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from timbrel import files
from timbrel.errors import TimbrelError
from timbrel.events import LabelEvent
from timbrel.formats.spans import Span
from timbrel.labels import NONE

SUFFIXES = (".svg", ".png")
WIDTH, LEFT, RIGHT, TOP, LANE, BOTTOM = 1200, 150, 80, 52, 30, 44
FONT_SIZE = 14
LONGEST_NAME, LONGEST_TITLE = 16, 110
INK, FAINT, PAPER, SILENCE = "#22262b", "#eceef1", "#ffffff", "#b9bec6"
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b5ea7", "#8c6d31")
TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
MOST_TICKS = 12


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str


class _Text(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str  # as in SVG: start, middle or end


def lanes_from_events(events: Sequence[LabelEvent], end: float) -> list[Span]:
    """Every stretch in which a label is heard, first or among the others. Spans of different labels may overlap."""
    spans: list[Span] = []
    latest: dict[str, int] = {}
    for event, stop in zip(events, [*(event.time for event in events[1:]), end], strict=False):
        stop = min(stop, end)
        for label in (event.label, *event.also) if stop > event.time else ():
            if label in latest and spans[latest[label]].end == event.time:
                spans[latest[label]] = spans[latest[label]]._replace(end=stop)
            else:
                latest[label] = len(spans)
                spans.append(Span(event.time, stop, label))
    return spans


def shares(spans: Sequence[Span]) -> dict[str, float]:
    """Each label's share of the whole time, largest first. Where labels sound together, the sum passes 1."""
    seconds: Counter[str] = Counter()
    for span in spans:
        seconds[span.label] += span.end - span.start  # type: ignore[assignment]
    end = max((span.end for span in spans), default=0)
    return {label: total / end for label, total in seconds.most_common() if total > 0}


def write_timeline(path: files.StrPath, spans: Sequence[Span], *, title: str = "") -> None:
    """Draw the spans as an SVG or PNG picture, by the path's extension."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise TimbrelError(f"cannot draw {path}: use .svg or .png")
    lanes = dict(sorted(shares(spans).items(), key=lambda lane: lane[0] == NONE))
    height = TOP + LANE * len(lanes) + BOTTOM
    shapes: list[_Box | _Text] = [
        _Box(0, 0, WIDTH, height, PAPER),
        _Text(LEFT, TOP / 2, _fit(title, LONGEST_TITLE), "start"),
    ]
    if lanes:
        shapes += _lay_out(spans, lanes)
    if suffix == ".svg":
        files.write_text(path, _svg(shapes, height))
    else:
        _write_png(path, shapes, height)


def _fit(text: str, room: int) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= room else text[: room - 3] + "..."


def _clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02d}:{seconds % 60:02d}" if hours else f"{minutes}:{seconds % 60:02d}"


def _lay_out(spans: Sequence[Span], lanes: dict[str, float]) -> Iterator[_Box | _Text]:
    end, plot = max(span.end for span in spans), WIDTH - LEFT - RIGHT
    places = {label: place for place, label in enumerate(lanes)}
    for place, (label, share) in enumerate(lanes.items()):
        middle = TOP + (place + 0.5) * LANE
        yield _Box(LEFT, TOP + place * LANE + 3, plot, LANE - 6, FAINT)
        yield _Text(LEFT - 12, middle, _fit(label, LONGEST_NAME), "end")
        yield _Text(WIDTH - 20, middle, f"{share:.1%}", "end")
    for start, stop, label in spans:
        if stop > start:
            colour = SILENCE if label == NONE else COLOURS[places[label] % len(COLOURS)]
            width = (stop - start) / end * plot
            yield _Box(LEFT + start / end * plot, TOP + places[label] * LANE + 3, width, LANE - 6, colour)
    axis = TOP + LANE * len(lanes)
    tick = next(
        (tick for tick in TICK_SECONDS if end / tick <= MOST_TICKS), 3600 * (int(end) // 3600 // MOST_TICKS + 1)
    )
    for second in range(0, int(end) + 1, tick):
        yield _Box(LEFT + second / end * plot, axis, 1, 6, INK)
        yield _Text(LEFT + second / end * plot, axis + 18, _clock(second), "middle")


def _svg(shapes: Sequence[_Box | _Text], height: int) -> str:
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
        f' font-family="sans-serif" font-size="{FONT_SIZE}" fill="{INK}">'
    ]
    for shape in shapes:
        place = f'x="{shape.x:.2f}" y="{shape.y:g}"'
        if isinstance(shape, _Box):
            lines.append(f'<rect {place} width="{shape.width:.2f}" height="{shape.height:g}" fill="{shape.colour}"/>')
        else:
            lines.append(f'<text {place} dy="0.35em" text-anchor="{shape.anchor}">{escape(shape.text)}</text>')
    return "\n".join([*lines, "</svg>\n"])


def _write_png(path: files.StrPath, shapes: Sequence[_Box | _Text], height: int, scale: int = 2) -> None:
    from anyascii import anyascii
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("RGB", (WIDTH * scale, height * scale))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(FONT_SIZE * scale)
    for shape in shapes:
        x, y = shape.x * scale, shape.y * scale
        if isinstance(shape, _Box):
            pen.rectangle((x, y, x + shape.width * scale, y + shape.height * scale), shape.colour)
        else:  # Pillow's own font has little beyond ASCII
            anchor = {"start": "lm", "middle": "mm", "end": "rm"}[shape.anchor]
            pen.text((x, y), anyascii(shape.text), INK, font, anchor)
    with files.atomic_output(path) as scratch:
        image.save(scratch, "PNG")
