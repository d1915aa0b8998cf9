"""Lyrics ready to align: lines of words, each with its typed text and its phones."""

from dataclasses import dataclass

from timbrel.errors import TimbrelError
from timbrel.files import StrPath, read_text
from timbrel.formats.lyrics import detect_format
from timbrel.lyrics.language import choose_languages, language_code
from timbrel.lyrics.pronunciation import Phones, pronounce_line
from timbrel.lyrics.sheet import read_sheet, sheet_from_timed
from timbrel.lyrics.syllables import Syllable, split_syllables
from timbrel.lyrics.typed_line import TypedLine
from timbrel.lyrics.words import clean_text

MOST_CHARACTERS = 500_000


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
    """Read pasted lyrics, or the text of a timed file. Without `language`, it is chosen from the words."""
    if not isinstance(text, str):
        raise TimbrelError(f"the lyrics must be text, not {type(text).__name__}: read the file first")
    language = language_code(language) if language and language != "auto" else None
    if format := detect_format(text):
        timed = format.loads(text)
        sheet, title, artist = sheet_from_timed(timed.lines), timed.title, timed.artist
    else:
        _check_size(len(text))
        sheet, title, artist = read_sheet(clean_text(text)), None, None
    if not sheet.lines:
        raise TimbrelError("the lyrics are empty: they hold no word to sing")
    _check_size(sum(len(line.text) for line in sheet.lines))

    typed = [TypedLine.read(line.text) for line in sheet.lines]
    language, languages = choose_languages([line.spoken for line in typed], language)
    lines = tuple(
        Line(own.text, _words(own, code), line.start, line.end, line.singer, line.section, line.stanza)
        for line, own, code in zip(sheet.lines, typed, languages, strict=True)
    )
    return Lyrics(lines, tuple(sheet.order), language, title, artist)


def read_lyrics(path: StrPath, language: str | None = None) -> Lyrics:
    """`parse_lyrics` on a file, whose name goes into any error."""
    text = read_text(path)
    try:
        return parse_lyrics(text, language)
    except TimbrelError as error:
        raise TimbrelError(f"{path}: {error}") from error


def _check_size(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise TimbrelError(f"the lyrics are longer than the limit of {MOST_CHARACTERS:,} characters")


def _words(line: TypedLine, language: str) -> tuple[Word, ...]:
    return tuple(
        Word(text, ways[0], ways[1:], backing)
        for text, ways, backing in zip(line.words, pronounce_line(line.spoken, language), line.backing, strict=True)
    )
