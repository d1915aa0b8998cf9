"""Lyrics ready to align: lines of words, each with its typed text and its phones."""

from dataclasses import dataclass

from timbrel.lyrics.syllables import Syllable, split_syllables

Phones = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Word:
    """`phones` is never empty. `alternatives` are other ways to sing the word. `backing` words may go unheard."""

    text: str
    phones: Phones
    alternatives: tuple[Phones, ...] = ()
    backing: bool = False

    @property
    def syllables(self) -> tuple[Syllable, ...]:
        return split_syllables(self.text, self.phones)


@dataclass(frozen=True, slots=True)
class Line:
    """`start` and `end` come from a timed file. Lines of one `stanza` have no blank line or marker between them."""

    text: str
    words: tuple[Word, ...]
    start: float | None = None
    end: float | None = None
    singer: str | None = None
    section: str | None = None
    stanza: int = 0


@dataclass(frozen=True, slots=True)
class Lyrics:
    """`lines` are as typed. `order` holds their indexes as sung: "(x2)" or a bare "[Chorus]" repeats some."""

    lines: tuple[Line, ...]
    order: tuple[int, ...]
    language: str
    title: str | None = None
    artist: str | None = None

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]
