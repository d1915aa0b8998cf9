"""The marks in lyrics that are not sung: section names, singers' names and repeat counts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from timbrel.lyrics.words import is_word

MOST_REPEATS = 32

_CHORUSES = "chorus|refrain|estribillo|ritornello"
# These are no words of a song, so they are markers even with nothing around them.
_PLAIN_SECTIONS = (
    rf"(?:pre|post)?[- ]?(?:{_CHORUSES})|verse|bridge|intro|outro|instrumental|interlude"
    r"|couplet|strophe|strofa|estrofa|pr[eé][- ]?(?:coro|refrain|hook)"
)
_SECTIONS = (
    rf"{_PLAIN_SECTIONS}|hook|coda|break(?:down)?|(?:guitar |piano |sax |drum )?solo|tag|vamp|ending|spoken|rap|skit"
    r"|drop|part|coro|verso|puente|pont|ponte|refr[aã]o|refr[aá]n|vers|zwischenspiel|ref\.?|instrumental break"
)
_COUNT = r"[x×*] ?(\d{1,3})|(\d{1,3}) ?(?:[x×]|times|veces|fois|mal|volte)"
_REPEAT = re.compile(
    rf"(?:[(\[{{] ?(?:(?:repeat )?(?:{_COUNT})|repeat|bis|(?:repeat )?twice) ?[)\]}}]"
    r"|(?<!\S)(?:[x×](\d\d?)|(\d\d?)[x×]))[.:]?$",
    re.I,
)
_SECTION = re.compile(
    rf"(?:repeat |final |last |first |second |third |\d(?:st|nd|rd|th|\.) )?(?P<kind>{_SECTIONS})"
    r"(?P<number> ?#?\d{1,2}| [ivx]{1,4}| [a-d]| one| two| three| four)?",
    re.I,
)
_BRACKETED = re.compile(r"\[[^\[\]]{1,120}\]:?")
_PREFIX = re.compile(r"(?:\[([^\[\]:]{1,40}):?\]:?|\(([^():]{1,40}):\)|([^\s:\[(][^:\[(]{0,39}?) ?[:：](?!\S)) ?")
_VOICES = re.compile(
    r"[pv] ?\d|[mfd]|both|all|male|female|duet|together|choir|(?:singer|voice) ?\w|ambos|beide|tutti", re.I
)
_SUNG_BEFORE_COLON = re.compile(
    r"(?:\w+ )?(?:say(?:s|ing|in')?|said|sing(?:ing|in')?|listen|look|question|answer|remember|oh|hey|yeah|no|yes|well"
    r"|so|and|but|like|now|one|two|three|first|second|dime|dice|dis|dit|sag|sagt)",
    re.I,
)
_DIRECTIONS = re.compile(rf"\b(?:{_SECTIONS}|repeat|music|fade|section|riff|end|by|x ?\d+|\d+x)\b|:", re.I)


@dataclass
class Marker:
    section: str | None = None
    singer: str | None = None
    times: int = 1


def split_at_sections(row: str) -> Iterator[str]:
    """`row` in pieces, so that each section name in brackets is a piece of its own."""
    start = 0
    for bracket in _BRACKETED.finditer(row):
        if _SECTION.match(bracket[0][1:]) and not _REPEAT.match(row[bracket.end() :].lstrip()):
            yield from filter(None, (row[start : bracket.start()].strip(), bracket[0]))
            start = bracket.end()
    if not start or row[start:]:
        yield row[start:].strip()


def split_prefix(row: str, singers: set[str]) -> tuple[Marker | None, str]:
    """The marker that heads a line, as in "Ann: paper boats", and the rest of the line."""
    if (prefix := _PREFIX.match(row)) and (marker := _label(_name(prefix), singers)):
        return marker, row[prefix.end() :]
    return None, row


def split_repeat(row: str) -> tuple[str, int]:
    if not (mark := _REPEAT.search(row, max(len(row) - 24, 0))):
        return row, 1
    times = int(next(filter(None, mark.groups()), 2))
    return row[: mark.start()].rstrip(), min(max(times, 1), MOST_REPEATS)


def _name(prefix: re.Match[str]) -> str:
    return next(filter(None, prefix.groups())).strip()


def find_singers(rows: list[str]) -> set[str]:
    """The names that head lines. One capitalised word before a colon may well be sung, so it takes two such names."""
    names: Counter[str] = Counter()
    first_is_named = None
    for row in filter(None, rows):
        prefix = _PREFIX.match(row)
        name = _name(prefix) if prefix else ""
        words = [word for word in name.split() if word not in ("&", "and", "+")]
        is_name = 0 < len(words) <= 3 and all(word[0].isupper() or word.isdigit() for word in words)
        is_name = is_name and not _SUNG_BEFORE_COLON.fullmatch(name)
        if _label(name, set()) or (not name and _is_marker(row)):
            continue
        if is_name or _VOICES.fullmatch(name):
            names[name] += 1
        if first_is_named is None:
            first_is_named = name in names
    voices = {name for name in names if _VOICES.fullmatch(name)}
    is_cast = len(names) > 1 and (first_is_named or voices or min(names.values()) > 1)
    return set(names) if is_cast else voices


def _label(name: str, singers: set[str]) -> Marker | None:
    """The marker that `name` is if it names a known singer, or a section and perhaps who sings it."""
    if name in singers:
        return Marker(singer=name)
    name, times = split_repeat(name)
    section, *singer = re.split(r" ?: ?| [-–—] ", name, maxsplit=1)
    section, more = split_repeat(section)
    if _SECTION.fullmatch(section):
        return Marker(section, "".join(singer) or None, times * more)
    return None


def line_marker(row: str, singers: set[str], *, inside_stanza: bool = False) -> Marker | None:
    """The marker that a whole line is, if any."""
    name = row.strip("[](){}<>*_#=~-–—:： 【】")
    if len(name) > 120:
        return None
    if name.count("(") > name.count(")"):
        name += ")"
    is_bracketed = bool(_BRACKETED.fullmatch(row))
    is_dressed = (name != row and not row.startswith(name)) or row.endswith((":", "："))
    if marker := _label(name, singers):
        if not marker.section:
            return marker if is_dressed else None
        if marker.singer:
            return marker if is_bracketed or (row[0], row[-1]) == ("(", ")") else None
        section = _SECTION.fullmatch(marker.section)
        is_plain = section and ((section["number"] or "").strip(" #").isdigit() or _is_plain(section["kind"]))
        return marker if is_dressed or is_plain else None
    # In the middle of a stanza, several words in brackets that give no direction are an aside, and are sung.
    is_aside = inside_stanza and " " in name and not _DIRECTIONS.search(name)
    return Marker(section=name) if is_bracketed and is_word(name) and not is_aside else None


def _is_plain(kind: str) -> bool:
    return bool(re.fullmatch(_PLAIN_SECTIONS, kind, re.I)) and (kind.lower() != "bridge" or kind[0].isupper())


def _is_marker(row: str) -> bool:
    return line_marker(split_repeat(row)[0], set()) is not None


def is_chorus(section: str) -> bool:
    return bool(re.match(_CHORUSES, section_key(section)))


def section_key(section: str) -> str:
    return re.sub(r"^(?:repeat|final|last) |\W", "", section.lower())
