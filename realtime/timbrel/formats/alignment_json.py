"""Timbrel's own JSON, the one format that holds everything."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

from timbrel.errors import TimbrelError
from timbrel.formats.clock import checked_time
from timbrel.formats.edits import reconcile
from timbrel.lyrics.alignment import Alignment, Note, TimedLine, TimedPhone, TimedSyllable, TimedWord
from timbrel.lyrics.words import clean_text

VERSION = 1
_ALWAYS_WRITTEN = {"lines", "text", "start", "end", "words", "confidence", "syllables", "phones", "pitch"}


def dumps(alignment: Alignment) -> str:
    """One word to a line of the file, so that it can be edited."""
    document = _plain(alignment)
    lines = []
    for line in document.pop("lines"):
        words = ",".join(f"\n    {_json(word)}" for word in line.pop("words"))
        lines.append(f'\n  {_json(line)[:-1]}, "words": [{words}]}}')
    return f'{_json({"version": VERSION} | document)[:-1]}, "lines": [{",".join(lines)}\n]}}\n'


def loads(text: str) -> Alignment:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TimbrelError(f"the JSON is damaged: {error}") from error
    version = _field(document, "version", int | float)
    if version != VERSION:
        raise TimbrelError(f"it is version {version}, and this Timbrel reads version {VERSION}: upgrade Timbrel")
    lines = []
    for number, line in enumerate(_field(document, "lines", list), 1):
        try:
            lines.append(_line(line))
        except TimbrelError as error:
            raise TimbrelError(f"lyric line {number}: {error}") from error
    details = {key: _text(document, key) or None for key in ("language", "title", "artist", "audio")}
    duration = None if document.get("duration") is None else _time(document, "duration")
    return Alignment(tuple(lines), duration=duration, **details)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if not is_dataclass(value):
        return round(float(value), 3) if hasattr(value, "is_integer") and not isinstance(value, int) else value
    items = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, TimedLine):
        items["confidence"] = value.confidence
    return {key: _plain(item) for key, item in items.items() if item or key in _ALWAYS_WRITTEN}


def _line(item: Any) -> TimedLine:
    words = tuple(map(_word, _field(item, "words", list, [])))
    singer, section = _text(item, "singer") or None, _text(item, "section") or None
    return reconcile(TimedLine(_text(item, "text"), *_span(item), words, singer, section))


def _word(item: Any) -> TimedWord:
    syllables = tuple(
        TimedSyllable(_text(part, "text"), *_span(part), tuple(map(_note, _field(part, "notes", list, []))))
        for part in _timed_parts(item, "syllables")
    )
    phones = tuple(TimedPhone(_text(part, "text"), *_span(part)) for part in _timed_parts(item, "phones"))
    confidence = float(min(max(_field(item, "confidence", int | float, 1.0), 0), 1))
    return TimedWord(_text(item, "text"), *_span(item), confidence, syllables, phones, bool(item.get("backing")))


def _timed_parts(word: Any, key: str) -> list[Any]:
    """Other programs may list a word's syllables or phones without times; the word is of use all the same."""
    parts = _field(word, key, list, [])
    return parts if all(isinstance(part, dict) and "start" in part for part in parts) else []


def _note(item: Any) -> Note:
    start, end = _span(item)
    pitch = None if item.get("pitch") is None else _field(item, "pitch", int)
    return Note(start, end, pitch, bool(item.get("golden")), bool(item.get("rap")))


def _span(item: Any) -> tuple[float, float]:
    start, end = _time(item, "start"), _time(item, "end")
    if end < start:
        raise TimbrelError(f"{_text(item, 'text')!r} ends at {end:g} s, before it starts at {start:g} s")
    return start, end


def _time(item: Any, key: str) -> float:
    return float(checked_time(_field(item, key, int | float)))


def _text(item: Any, key: str) -> str:
    return " ".join(clean_text(_field(item, key, str, "")).split())


def _field(item: Any, key: str, kind: Any, default: Any = None) -> Any:
    value = item.get(key) if isinstance(item, dict) else None
    value = default if value is None and isinstance(item, dict) else value
    if not isinstance(value, kind):
        problem = "missing" if value is None else f"{str(value)[:30]!r}, which is of the wrong type"
        raise TimbrelError(f'"{key}" is {problem}')
    return value
