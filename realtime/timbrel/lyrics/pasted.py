"""Taking off what comes along when lyrics are copied from a web page or a chord sheet."""

import re
from collections.abc import Iterator

from timbrel.lyrics.markers import split_at_sections

_CHORD = r"[A-G][#b]?(?:m|maj|min|dim|aug|sus|add)?\d{0,2}(?:sus\d)?(?:/[A-G][#b]?)?"
_PAGE_FURNITURE = re.compile(
    r"\A\s*\d+ Contributors?.*?(?:Lyrics|$)|^You might also like(?=$|\[|[A-Z\d])|^See .* Live ?Get tickets.*$"
    r"|(?:(?<=[^\s\d])|^)\d*Embed\s*\Z|^\[(?:ti|ar|al|by|au|re|ve|length|offset):.*\]$",
    re.M,
)


def pasted_rows(text: str) -> Iterator[str]:
    """The lines without a web page's or a chord sheet's extras, and with each section name on a line of its own."""
    text = re.sub(r"<br ?/?>\n?", "\n", _PAGE_FURNITURE.sub("", text), flags=re.I)
    if len(set(re.findall(rf"\[({_CHORD})\](?=\S)", text))) > 1:
        text = re.sub(rf"\[{_CHORD}\]", "", text)
    rows = [" ".join(row.split()) for row in text.split("\n")]
    # A row of plain capitals may be sung, as in "A B C": it takes a chord such as Am or G7 to make a chord sheet.
    has_chord_rows = any(_is_chord_row(row) and re.search(r"\S\S", row) and len(set(row.split())) > 1 for row in rows)
    for row in rows:
        if has_chord_rows and _is_chord_row(row):
            continue
        yield from split_at_sections(row)


def _is_chord_row(row: str) -> bool:
    return bool(re.fullmatch(rf"{_CHORD}(?:[ |]+{_CHORD})*", row))
