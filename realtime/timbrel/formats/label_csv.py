"""Labels as a table with the columns start, end and label."""

import csv
import io
from collections.abc import Sequence

from timbrel.errors import TimbrelError
from timbrel.formats.span_rows import HEADER_WORDS, is_comment, span_from_cells
from timbrel.formats.spans import Span

COLUMN_WORDS = (HEADER_WORDS, ("end", "stop", "offset"), ("label", "text", "phone", "name", "class"))
FORMULA_STARTS = ("=", "+", "-", "@")


def parse(text: str, name: str) -> list[Span]:
    """The header may follow a title, and settles the delimiter and the order of the columns."""
    lines = io.StringIO(text, newline=None).readlines()
    try:
        skipped, delimiter, columns = _find_header(lines, name)
        rows = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
        spans = []
        for row in rows:
            if any(cell.strip() for cell in row) and not is_comment(row[0]):
                start, end, label = (row[column] if column < len(row) else "" for column in columns)
                label = label[1:] if label[:1] == "'" and label[1:].startswith(FORMULA_STARTS) else label
                spans.append(span_from_cells(start, end, label, where=f"{name}, line {skipped + rows.line_num}"))
    except csv.Error as error:
        raise TimbrelError(f"{name} is not a CSV file: {error}") from error
    return spans


def render(spans: Sequence[Span]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(Span._fields)
    for start, end, label in spans:
        # A spreadsheet would run such a label as a formula.
        writer.writerow((f"{start:.3f}", f"{end:.3f}", f"'{label}" if label.startswith(FORMULA_STARTS) else label))
    return output.getvalue()


def _find_header(lines: list[str], name: str) -> tuple[int, str, list[int]]:
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter), [])]
            found = [[i for i, cell in enumerate(cells) if cell.startswith(words)] for words in COLUMN_WORDS]
            if all(found):
                return number, delimiter, [columns[0] for columns in found]
    raise TimbrelError(f"{name} needs a header row with the columns start, end and label")
