"""`.lab` files: HTK's, in whole units of 100 ns, and those of music research, in seconds."""

from collections.abc import Sequence

from timbrel.formats.span_rows import one_line, split_rows
from timbrel.formats.spans import Span

UNITS_PER_SECOND = 10_000_000
# As seconds this is more than a day, and as HTK units it is 10 ms: no real file is in doubt.
HTK_FROM = 100_000


def parse(text: str, name: str) -> list[Span]:
    spans = list(split_rows(text, name))
    if all(span.end < HTK_FROM for span in spans):
        return spans
    # In HTK's own files, a score and further levels may follow the label.
    return [
        Span(start / UNITS_PER_SECOND, end / UNITS_PER_SECOND, _without_score(label)) for start, end, label in spans
    ]


def render(spans: Sequence[Span]) -> str:
    return "".join(
        f"{round(start * UNITS_PER_SECOND)} {round(end * UNITS_PER_SECOND)} {one_line(label)}\n"
        for start, end, label in spans
    )


def _without_score(label: str) -> str:
    first, *rest = label.split() or [""]
    return first if rest and "." in rest[0] and rest[0].lstrip("-").replace(".", "").isdigit() else label
