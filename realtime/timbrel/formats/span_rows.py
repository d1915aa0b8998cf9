"""What the label formats with one span a row share."""

import re
from collections.abc import Iterator
from math import inf

from timbrel.errors import TimbrelError
from timbrel.formats.spans import Span

HEADER_WORDS = ("start", "begin", "onset")


def span_from_cells(start: str, end: str, label: str, *, where: str) -> Span:
    """Times may have a decimal comma, as programs write them in much of the world."""
    try:
        span = Span(float(start.replace(",", ".")), float(end.replace(",", ".")), label.strip())
    except ValueError as error:
        raise TimbrelError(f"{where}: expected a start and an end time, not {start!r:.30} and {end!r:.30}") from error
    if not -inf < span.start <= span.end < inf:
        raise TimbrelError(f"{where}: a label cannot run from {start} to {end}")
    return span


def split_rows(text: str, name: str) -> Iterator[Span]:
    """Rows of start, end and label with white space between; blank rows, comments and a header are passed over."""
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip('"') for cell in line.split(maxsplit=2)] if line[:1] == '"' else line.split(maxsplit=2)
        # Audacity puts a label's frequency range on a row that starts with a backslash.
        if cells and not is_comment(cells[0]) and not cells[0].lower().startswith(("\\", *HEADER_WORDS)):
            start, end, label = [*cells, "", ""][:3]
            yield span_from_cells(start, end, label, where=f"{name}, line {number}")


def is_comment(cell: str) -> bool:
    """A spreadsheet's #REF! or #N/A is no comment, but a broken row."""
    return cell.startswith("#") and not re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", cell)


def one_line(label: str) -> str:
    return " ".join(label.split())
