"""Lines as runs of timed text: the shape in which every karaoke format holds them."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from timbrel.lyrics.alignment import Note, TimedLine, TimedSyllable, TimedWord
from timbrel.lyrics.words import is_word, word_spans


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
    words = []
    for first, last in word_spans(text):
        syllables: list[TimedSyllable] = []
        lead, backing = "", False
        for i in range(bisect_right(edges, first) - 1, bisect_right(edges, last - 1)):
            fragment = fragments[i]
            low, high = max(first - edges[i], 0), last - edges[i]
            piece = fragment.text[low:high]
            if is_word(piece):
                syllables.append(replace(_share(fragment, low, high), text=lead + piece))
                lead, backing = "", fragment.backing
            elif syllables:
                syllables[-1] = replace(syllables[-1], text=syllables[-1].text + piece)
            else:
                lead += piece
        words.append(
            TimedWord(text[first:last], syllables[0].start, syllables[-1].end, 1.0, tuple(syllables), (), backing)
        )
    if not words:
        return None
    return TimedLine(" ".join(text.split()), words[0].start, max(word.end for word in words), tuple(words), singer)


def _share(fragment: Fragment, low: int, high: int) -> TimedSyllable:
    """The time of a fragment's characters `low` to `high`, in proportion to their letters."""
    if not is_word(fragment.text[:low]) and not is_word(fragment.text[high:]):
        return TimedSyllable("", fragment.start, fragment.end, fragment.notes)
    before, upto, total = (sum(map(str.isalnum, fragment.text[:at])) for at in (low, high, None))
    start, end = (fragment.start + (fragment.end - fragment.start) * count / total for count in (before, upto))
    notes = tuple(
        replace(note, start=max(note.start, start), end=min(note.end, end))
        for note in fragment.notes
        if note.start < end and note.end > start
    )
    return TimedSyllable("", start, end, notes)
