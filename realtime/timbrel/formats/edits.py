"""Making a line agree with itself after someone has edited one of its levels.

A file that holds lines, words and syllables says most things three times. The level that differs from the other
two is the one that was edited, and the others follow it.
"""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from timbrel.formats.fragments import Fragment, join_fragments
from timbrel.lyrics.alignment import Note, TimedLine, TimedPhone, TimedSyllable, TimedWord
from timbrel.lyrics.words import is_word, word_spans

_SAME_TIME = 0.002


def reconcile(line: TimedLine) -> TimedLine:
    words = [word for word in line.words if is_word(word.text)]
    if not words:
        return replace(line, words=())
    text, words = _agree_on_text(line.text, words)
    first, last = words[0].start, max(word.end for word in words)
    start, end = line.start, line.end
    if _was_moved(words[0]) or (first < start and not words[0].syllables):
        start = first
    if _was_moved(words[-1]) or (last > end and not words[-1].syllables):
        end = last
    words = [_fit_parts(word) for word in words]
    if start > first + _SAME_TIME or end < last - _SAME_TIME:
        was_shifted = abs((end - start) - (last - first)) < 0.1 or start >= last or end <= first
        words = list(_fit(words, *((start, end) if was_shifted else (max(start, first), min(end, last)))))
    return replace(line, text=text, start=start, end=end, words=tuple(words))


def _agree_on_text(text: str, words: list[TimedWord]) -> tuple[str, list[TimedWord]]:
    spans = word_spans(text)
    if not spans or (len(spans) < len(words) and not all(map(_spells, words))):
        return " ".join(word.text for word in words), words
    if len(spans) != len(words):
        return text, _respell(words, [text[start:end] for start, end in spans])
    agreed, parts, at = [], [], 0
    for word, (start, end) in zip(words, spans, strict=True):
        agreed.append(replace(word, text=text[start:end]) if _spells(word) else word)
        parts += [text[at:start], agreed[-1].text]
        at = end
    return "".join(parts) + text[at:], agreed


def _respell(words: list[TimedWord], typed: list[str]) -> list[TimedWord]:
    """`words` made to read as `typed`. New words share the time of those that they replace, or of a neighbour."""
    result: list[TimedWord] = []
    waiting: list[str] = []
    matcher = SequenceMatcher(None, [word.text for word in words], typed)
    for change, first, last, typed_first, typed_last in matcher.get_opcodes():
        old, new = words[first:last], typed[typed_first:typed_last]
        if change == "equal":
            result += [*(_shared(old[:1], [*waiting, new[0]]) if waiting else old[:1]), *old[1:]]
            waiting = []
        elif old:
            result += _shared(old, new)
        elif result:
            result[-1:] = _shared(result[-1:], [result[-1].text, *new])
        else:
            waiting = new
    return result


def _shared(words: list[TimedWord], texts: list[str]) -> list[TimedWord]:
    line = join_fragments([Fragment(" ".join(texts), words[0].start, max(word.end for word in words))])
    return list(line.words) if line else []


def _spells(word: TimedWord) -> bool:
    return "".join(syllable.text for syllable in word.syllables) == word.text


def _was_moved(word: TimedWord) -> bool:
    parts = word.syllables
    return bool(parts) and max(abs(parts[0].start - word.start), abs(parts[-1].end - word.end)) > _SAME_TIME


def _fit_parts(word: TimedWord) -> TimedWord:
    if _was_moved(word):
        word = _fit([replace(word, start=word.syllables[0].start, end=word.syllables[-1].end)], word.start, word.end)[0]
    if word.syllables and not _spells(word):
        notes = tuple(note for syllable in word.syllables for note in syllable.notes)
        word = replace(word, syllables=(TimedSyllable(word.text, word.start, word.end, notes),))
    return word


def _fit[Timed: (Note, TimedPhone, TimedSyllable, TimedWord)](
    items: Sequence[Timed], start: float, end: float
) -> tuple[Timed, ...]:
    """`items`, and all that they hold, stretched to run from `start` to `end`."""
    length = max(item.end for item in items) - items[0].start
    scale = (end - start) / length if length > 0 else 0.0
    return _moved(items, scale, start - items[0].start * scale)


def _moved[Timed: (Note, TimedPhone, TimedSyllable, TimedWord)](
    items: Sequence[Timed], scale: float, shift: float
) -> tuple[Timed, ...]:
    moved = []
    for item in items:
        changes = {
            name: _moved(getattr(item, name), scale, shift)
            for name in ("syllables", "phones", "notes")
            if hasattr(item, name)
        }
        moved.append(replace(item, start=item.start * scale + shift, end=item.end * scale + shift, **changes))  # type: ignore[arg-type]
    return tuple(moved)
