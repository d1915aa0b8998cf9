"""Audacity's label tracks: start and end in seconds, and the text, with tabs between."""

from collections.abc import Sequence

from timbrel.formats.span_rows import one_line, split_rows
from timbrel.formats.spans import Span


def parse(text: str, name: str) -> list[Span]:
    return list(split_rows(text, name))


def render(spans: Sequence[Span]) -> str:
    return "".join(f"{start:.6f}\t{end:.6f}\t{one_line(label)}\n" for start, end, label in spans)
