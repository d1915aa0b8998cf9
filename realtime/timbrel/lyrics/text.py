"""Lyrics ready to align: lines of words, each with its typed text and its phones."""

from dataclasses import dataclass

from timbrel.errors import TimbrelError
from timbrel.lyrics.language import choose_languages, language_code
from timbrel.lyrics.pronunciation import Phones, pronounce_line
from timbrel.lyrics.sheet import read_sheet
from timbrel.lyrics.syllables import Syllable, split_syllables
from timbrel.lyrics.words import clean_text, word_spans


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


def parse_lyrics(text: str, language: str | None = None) -> Lyrics:
    sheet = read_sheet(clean_text(text))
    typed = [[line.text[a:b] for a, b in word_spans(line.text)] for line in sheet.lines]
    if not typed:
        raise TimbrelError("the lyrics are empty")
    language, languages = choose_languages(typed, language and language_code(language))
    lines = tuple(
        Line(
            line.text,
            tuple(Word(w, p[0], p[1:]) for w, p in zip(words, pronounce_line(words, code))),
            None,
            None,
            line.singer,
            line.section,
            line.stanza,
        )
        for line, words, code in zip(sheet.lines, typed, languages)
    )
    return Lyrics(lines, tuple(sheet.order), language)
