"""Pronouncing words as they are typed: with punctuation, digits, hyphens and stretched letters."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module

from timbrel.lyrics.pronunciation import english
from timbrel.lyrics.pronunciation.dictionary import Phones, look_up
from timbrel.lyrics.pronunciation.numbers import NUMBER, say_number
from timbrel.lyrics.pronunciation.rules import MOST_WAYS, ways_to_sing
from timbrel.lyrics.scripts import plain_spelling, script_language, transliterate

_SPELLED_BY = {"es": "spanish", "fr": "french", "de": "german", "it": "italian"}
_PIECE = re.compile(rf"{NUMBER}|[^\x00-&(-@\[-`{{-\x7f\d]+")
_AND = {"en": "and", "es": "y", "fr": "et", "de": "und", "it": "e"}
_ANY_VOWEL: Phones = ("AH",)

# Sung sounds that are no language's words, by their shapes.
_VOCABLES = {
    "o{2,}h*|o+u+h+|u{2,}h*": "UW, OW",
    "o+h+": "OW",
    "a+h+|a{2,}": "AA",
    "u+h+": "AH, UW",
    "h*m{2,}h*|h+m+": "M, HH M",
    "w+h*o+a+h*|w+h*oh+": "W OW, W OW AH",
    "w+h*o{2,}h*": "W UW, W OW",
    "y+e+a+h*|y+e+h+": "Y AE, Y EH",
    "h+e+y+": "HH EY",
    "s+h{2,}": "SH",
}
_VOCABLE = re.compile("|".join(f"({shape})" for shape in _VOCABLES))
_ENGLISH_LOOK = {
    "es": "[kw]|sh|th|oo|ee|[^aeiouáéíóú]y$|[bcfgkmpt]$",
    "it": "[kwyxj]|sh|th|oo|ee|[bcfgmpst]$",
    "fr": "[kw]|sh|oo|ee|ea[^un]|ing$|[^aeou]y$",
    "de": "[^s]sh|^sh|^th|ea|ou|ow|y$|c[aeiloru]",
}


@lru_cache(maxsize=16384)
def pronounce(word: str, language: str = "en") -> tuple[Phones, ...]:
    """The ways to sing a typed word, the most likely first. There is always one, and none is empty."""
    spelling = re.sub(r"(?<=[a-z])\*+(?=[a-z])", "u", plain_spelling(word))
    spelling = spelling.replace("&", f" {_AND.get(language, '')} ")
    ways = _ways(spelling, language)
    if re.fullmatch(r"\W*(\w[.-])+\w\W*", spelling) and language == "en" and len(set(spelling)) > 3:
        ways = [*ways_to_sing(look_up(letter)[-1:] or [()] for letter in spelling if letter.isalpha()), *ways]
    if "-" in spelling.strip("-") and language == "en":
        # Hyphens also show a held or slowly sung word, as in "lo-o-ove".
        joined = english.known(re.sub(r"[^a-z']", "", spelling))
        ways = joined + ways if re.search(r"([aeiou])-\1-\1", spelling) else ways + joined
    return tuple(dict.fromkeys(filter(None, ways)))[:MOST_WAYS] or (_ANY_VOWEL,)


def pronounce_line(words: Sequence[str], language: str) -> list[tuple[Phones, ...]]:
    """The ways to sing each of a line's words, given its neighbours."""
    ways = [pronounce(word, language) for word in words]
    if language == "fr":
        from timbrel.lyrics.pronunciation.french import link

        plain = [plain_spelling(word) for word in words]
        for i in range(len(words) - 1):
            ways[i] = tuple(link(plain[i], list(ways[i]), plain[i + 1]))[:MOST_WAYS]
    return ways


def _ways(spelling: str, language: str) -> list[Phones]:
    spoken = "".join(char if char == "'" or unicodedata.category(char)[0] in "LMN" else " " for char in spelling)
    pieces = _PIECE.findall(spelling if spelling.isascii() else spoken)
    return ways_to_sing(filter(None, (_piece(piece, language) for piece in pieces)))


def _piece(piece: str, language: str) -> list[Phones]:
    if piece[0].isdecimal():
        return [_ways(plain_spelling(reading), language)[0] for reading in say_number(piece, language)]
    if script := script_language(piece, language):
        return _reader(script)(transliterate(piece, script))
    if (vocable := _VOCABLE.fullmatch(piece.strip("'"))) and vocable.lastindex:
        return [tuple(way.split()) for way in list(_VOCABLES.values())[vocable.lastindex - 1].split(",")]
    if language == "en":
        return english.pronounce(piece)
    if len(piece) > 1 and re.fullmatch("[b-df-hj-np-tv-xz]+", piece) and language in _SPELLED_BY:
        # Initials, such as "tv": most letters' names are the letter and an e.
        return ways_to_sing(_reader(language)(letter + ("é" if language == "fr" else "e"))[:1] for letter in piece)
    ways = _reader(language)(re.sub(r"(.)\1\1+", r"\1", piece))
    # Songs in every language borrow English words.
    if re.search(_ENGLISH_LOOK.get(language, ""), piece):
        return [ways[0], *english.known(piece)[:1], *ways[1:]]
    return ways


@cache
def _reader(language: str) -> Callable[[str], list[Phones]]:
    if language in _SPELLED_BY:
        return import_module(f"timbrel.lyrics.pronunciation.{_SPELLED_BY[language]}").pronounce
    from timbrel.lyrics.pronunciation.others import spelling

    return spelling(language)
