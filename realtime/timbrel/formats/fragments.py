"""Lines as runs of timed text: the shape in which every karaoke format holds them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from timbrel.errors import TimbrelError
from timbrel.lyrics.alignment import Note, TimedLine, TimedSyllable, TimedWord
from timbrel.lyrics.words import is_word, word_spans

# In formats that stamp only the starts of words, a pause this long gets a stamp of its own.
_STAMPED_PAUSE = 0.5
_LONGEST_OPEN_WORD = 2.0


class Fragment(NamedTuple):
    """Text with its own spaces, so that a line's fragments join up to the line."""

    text: str
    start: float
    end: float
    notes: tuple[Note, ...] = ()
    backing: bool = False


def join_fragments(fragments: Sequence[Fragment], *, singer: str | None = None) -> TimedLine | None:
    """The line that `fragments` spell, or None if it has no word. Words that share a fragment share its time."""
    text = "".join(fragment.text for fragment in fragments)
    edges = [0, *accumulate(len(fragment.text) for fragment in fragments)]
    letters = [0, *accumulate(map(str.isalnum, text))]
    words = []
    for first, last in word_spans(text):
        syllables: list[TimedSyllable] = []
        lead, backing = "", False
        for i in range(bisect_right(edges, first) - 1, bisect_right(edges, last - 1)):
            fragment = fragments[i]
            low, high = max(first, edges[i]), min(last, edges[i + 1])
            piece = text[low:high]
            if is_word(piece):
                counts = (letters[at] - letters[edges[i]] for at in (low, high, edges[i + 1]))
                syllables.append(replace(_share(fragment, *counts), text=lead + piece))
                lead, backing = "", fragment.backing
            elif syllables:
                syllables[-1] = replace(syllables[-1], text=syllables[-1].text + piece)
            else:
                lead += piece
        if syllables[-1].end < syllables[0].start:
            raise TimbrelError(f"{text[first:last]!r:.40} ends before it starts: its syllables are out of order")
        words.append(
            TimedWord(text[first:last], syllables[0].start, syllables[-1].end, 1.0, tuple(syllables), (), backing)
        )
    if not words:
        return None
    return TimedLine(" ".join(text.split()), words[0].start, max(word.end for word in words), tuple(words), singer)


def _share(fragment: Fragment, before: int, upto: int, total: int) -> TimedSyllable:
    """The time of the letters from `before` to `upto`, of a fragment's `total`."""
    if upto - before == total:
        return TimedSyllable("", fragment.start, fragment.end, fragment.notes)
    start, end = (fragment.start + (fragment.end - fragment.start) * count / total for count in (before, upto))
    notes = tuple(
        replace(note, start=max(note.start, start), end=min(note.end, end))
        for note in fragment.notes
        if note.start < end and note.end > start
    )
    return TimedSyllable("", start, end, notes)


def word_offsets(line: TimedLine) -> list[int]:
    """Where each word starts in the line's text."""
    offsets, at = [], 0
    for word in line.words:
        offsets.append(max(line.text.find(word.text, at), at))
        at = offsets[-1] + len(word.text)
    return offsets


def split_line(line: TimedLine, *, syllables: bool = True) -> list[Fragment]:
    """A fragment for each syllable or word. Spaces, and marks such as "&", stay with the word before them."""
    starts = []
    for word, at in zip(line.words, word_offsets(line), strict=True):
        notes = tuple(note for syllable in word.syllables for note in syllable.notes)
        for part in (syllables and word.syllables) or [TimedSyllable(word.text, word.start, word.end, notes)]:
            starts.append((at, Fragment("", part.start, part.end, part.notes, word.backing)))
            at += len(part.text)
    edges = pairwise([0, *(at for at, _ in starts[1:]), len(line.text)])
    return [fragment._replace(text=line.text[a:b]) for (_, fragment), (a, b) in zip(starts, edges, strict=False)]


def stamp_words(line: TimedLine, stamp: Callable[[float], str], escape: Callable[[str], str]) -> str:
    """The line with a stamp before each word, at each pause and after the last word."""
    fragments, text = split_line(line, syllables=False), ""
    for fragment, following in zip(fragments, [*fragments[1:], None], strict=True):
        sung = fragment.text.rstrip()
        text += stamp(fragment.start) + escape(sung)
        if not following or following.start - fragment.end >= _STAMPED_PAUSE:
            text += stamp(fragment.end)
        text += fragment.text[len(sung) :]
    return text


def read_stamped(texts: Sequence[str], times: Sequence[float], end: float, singer: str | None) -> TimedLine | None:
    """The line in which each text starts at its time, and the first time is the line's own."""
    end = end if end > times[-1] else times[-1] + _LONGEST_OPEN_WORD
    spans = pairwise(accumulate([*times, end], max))
    line = join_fragments([Fragment(text, *span) for text, span in zip(texts, spans, strict=True)], singer=singer)
    return line and replace(line, start=times[0])
