"""UltraStar song files."""

import re

from timbrel.errors import TimbrelError
from timbrel.formats.fragments import Fragment, join_fragments
from timbrel.lyrics.alignment import Alignment, Note
from timbrel.lyrics.words import is_word

_MIDDLE_C = 60
_NOTE = re.compile(r"\s*([:*RGF])\s*(-?\d{1,9})\s+(-?\d{1,9})\s+(-?\d{1,4})(?:\s(.*))?$")


def loads(text: str) -> Alignment:
    header = {key.upper(): value.strip() for key, value in re.findall(r"^#(\w+):(.*)$", text, re.M)}
    gap, bpm = (float(header.get(key, "0").replace(",", ".")) for key in ("GAP", "BPM"))
    if bpm <= 0:
        raise TimbrelError("the UltraStar file has no #BPM")
    rows: list[list[Fragment]] = [[]]
    for row in text.splitlines():
        if row.startswith("-"):
            rows.append([])
        elif match := _NOTE.match(row):
            start = gap / 1000 + int(match[2]) * 15 / bpm
            end = start + int(match[3]) * 15 / bpm
            pitch = int(match[4]) + _MIDDLE_C if match[1] in ":*" else None
            note = Note(start, end, pitch, match[1] in "*G", match[1] in "RG")
            typed = match[5] or ""
            sung = typed.replace("~", "")
            if rows[-1] and (typed.startswith("~") or not is_word(sung)):
                held = rows[-1][-1]
                rows[-1][-1] = Fragment(held.text + sung, held.start, end, (*held.notes, note))
            else:
                rows[-1].append(Fragment(sung, start, end, (note,)))
    lines = tuple(filter(None, map(join_fragments, rows)))
    return Alignment(lines, title=header.get("TITLE"), artist=header.get("ARTIST"), audio=header.get("MP3"))
