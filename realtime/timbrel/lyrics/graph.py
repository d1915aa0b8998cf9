"""The ways that lyrics may be sung: what the search and the follower both walk."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from timbrel.errors import TimbrelError
from timbrel.lyrics.evidence import COLUMNS
from timbrel.lyrics.text import Line, Lyrics, Word

MAX_WORDS = 20_000
LONGEST_LINE = 16  # words; a longer line is taken for a block whose line breaks were lost
BLOCK_PHRASE = 6  # words of such a block that are kept or skipped together


class Gap(Enum):
    """What the text says about the time before a word."""

    WORD = auto()
    UNMARKED = auto()  # in a block, where any space may be a line break
    LINE = auto()
    STANZA = auto()


@dataclass(frozen=True, slots=True)
class Slot:
    """One word, sung once. `index` counts the words as typed; `pronunciations` hold evidence columns."""

    index: int
    word: Word
    gap: Gap
    pronunciations: tuple[tuple[int, ...], ...]


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words that are sung or left out together: a line, or a piece of a block.

    `turn` is the place in `Lyrics.order`. A `repeat` is a line's second or later turn, which is dropped if it is not
    sung. An `optional` phrase is as likely unsung as sung, but is kept.
    `guide` is the span in seconds that a timed file gives to the line.
    """

    line: int
    turn: int
    slots: tuple[Slot, ...]
    repeat: bool = False
    guide: tuple[float, float] | None = None
    optional: bool = False

    @property
    def opens_line(self) -> bool:
        return self.slots[0].gap in (Gap.LINE, Gap.STANZA)


def build_graph(lyrics: Lyrics) -> list[Phrase]:
    """The phrases of `lyrics`, in the order in which they are sung."""
    count = sum(len(lyrics.lines[index].words) for index in lyrics.order)
    if not count:
        raise TimbrelError("the lyrics have no words")
    if count > MAX_WORDS:
        raise TimbrelError(f"the lyrics have {count:,} words; the limit is {MAX_WORDS:,}")

    firsts = [0]
    for line in lyrics.lines:
        firsts.append(firsts[-1] + len(line.words))
    phrases: list[Phrase] = []
    seen: set[int] = set()
    previous = None
    for turn, index in enumerate(lyrics.order):
        line, repeat = lyrics.lines[index], index in seen
        seen.add(index)
        slots = _slots(line, firsts[index], Gap.LINE if line.stanza == previous else Gap.STANZA)
        previous = line.stanza
        guide = None if repeat else _guide(lyrics, index)
        pieces = round(len(slots) / BLOCK_PHRASE) if len(slots) > LONGEST_LINE else 1
        for first, last in pairwise(len(slots) * piece // pieces for piece in range(pieces + 1)):
            if last > first:
                phrases.append(Phrase(index, turn, slots[first:last], repeat, guide))
    return phrases


def _slots(line: Line, first: int, opening: Gap) -> tuple[Slot, ...]:
    inner = Gap.UNMARKED if len(line.words) > LONGEST_LINE else Gap.WORD
    return tuple(
        Slot(
            first + place,
            word,
            inner if place else opening,
            tuple(tuple(COLUMNS[phone] for phone in phones) for phones in (word.phones, *word.alternatives)),
        )
        for place, word in enumerate(line.words)
    )


def _guide(lyrics: Lyrics, index: int) -> tuple[float, float] | None:
    line = lyrics.lines[index]
    if line.start is None:
        return None
    following = lyrics.lines[index + 1].start if index + 1 < len(lyrics.lines) else None
    ends = [end for end in (line.end, following) if end is not None and end > line.start]
    return line.start, min(ends, default=float("inf"))
