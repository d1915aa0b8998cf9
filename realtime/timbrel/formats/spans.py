"""Labelled stretches of time, and the label files that hold them."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Protocol

from timbrel import files
from timbrel.errors import TimbrelError

# Each module has `parse(text, name) -> list[Span]` and `render(spans) -> str`.
FORMATS = {".txt": "audacity", ".textgrid": "textgrid", ".csv": "label_csv", ".lab": "htk"}


class Span(NamedTuple):
    start: float
    end: float
    label: str


class Change(Protocol):
    @property
    def time(self) -> float: ...

    @property
    def label(self) -> str: ...


def spans_from_events(events: Iterable[Change], end: float) -> list[Span]:
    """Each label from its event to the next, the last one until `end`. A label refined at once leaves no span."""
    spans: list[Span] = []
    for (start, label), (stop, _) in pairwise([*((event.time, event.label) for event in events), (end, "")]):
        stop = min(stop, end)
        if stop <= start:
            continue
        if spans and spans[-1].label == label:
            start = spans.pop().start
        spans.append(Span(start, stop, label))
    return spans


def span_format(path: files.StrPath) -> ModuleType:
    """The format that a file's extension names."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise TimbrelError(f"{path} is not a label file: use .txt (Audacity), .TextGrid, .csv or .lab (HTK)")
    return import_module(f"timbrel.formats.{FORMATS[suffix]}")


def read_spans(path: files.StrPath) -> list[Span]:
    """The labelled spans of a file, by start time, in seconds."""
    spans: list[Span] = span_format(path).parse(files.read_text(path), str(path))
    return sorted(spans, key=lambda span: span.start)


def write_spans(path: files.StrPath, spans: Sequence[Span]) -> None:
    files.write_text(path, span_format(path).render(spans))
