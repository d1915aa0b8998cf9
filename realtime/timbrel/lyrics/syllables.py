"""Cutting a typed word into the syllables of its phones."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from timbrel.labels import VOWELS
from timbrel.lyrics.scripts import romanize

# How each phone is spelled in the supported languages: enough to tell which letters go with which phone.
_CONSONANT_LETTERS = {
    **{"B": "bv", "CH": "ctzsq", "D": "dt", "DH": "td", "F": "fpvg", "G": "gxc", "HH": "hjgcwx", "JH": "jgdz"},
    **{"K": "kcqxg", "L": "l", "M": "m", "N": "nmg", "NG": "n", "P": "pb", "R": "r", "S": "scztx", "SH": "sctxg"},
    **{"T": "tdz", "TH": "tcz", "V": "vwfb", "W": "wuo", "Y": "yijlueng", "Z": "zsx", "ZH": "jgsz"},
}
_VOWEL_LETTERS = "aeiouy"
_DIGRAPHS = {"ch", "sh", "th", "ph", "wh", "ck", "ng", "qu", "gu", "gn", "sc", "ll", "rr", "tz", "dg"}
_ONSETS = {
    *((stop, "R") for stop in ("P", "B", "T", "D", "K", "G", "F", "V", "TH")),
    *((stop, "L") for stop in ("P", "B", "K", "G", "F")),
    *(("SH", stop) for stop in ("P", "T")),
    *((stop, "W") for stop in ("P", "B", "T", "K", "G", "F", "V")),
    *((first, "Y") for first in ("P", "B", "K", "F", "V", "M", "N", "S", "T", "HH")),
}
_LONGEST_SPLIT = 60


class Syllable(NamedTuple):
    text: str
    phones: tuple[str, ...]


@lru_cache(maxsize=4096)
def split_syllables(text: str, phones: tuple[str, ...]) -> tuple[Syllable, ...]:
    """Syllables whose texts join up to `text`, and whose phones to `phones`.

    Text that does not show its sounds, such as "1999" or a kanji, stays in one piece.
    """
    vowels = [i for i, phone in enumerate(phones) if phone in VOWELS]
    if len(vowels) < 2 or max(len(text), len(phones)) > _LONGEST_SPLIT or any(map(str.isdigit, text)):
        return (Syllable(text, phones),)
    letters = [(i, letter) for i, char in enumerate(text) if char.isalpha() for letter in romanize(char)]
    firsts = _first_letters("".join(letter for _, letter in letters), phones)

    syllables, text_from, phones_from = [], 0, 0
    for previous, vowel in pairwise(vowels):
        onset = _onset(phones, previous, vowel)
        spelled = [first for first in firsts[onset : vowel + 1] if first is not None]
        if not spelled:
            continue
        # One character may stand for several letters, as in Hangul: its sounds then stay together.
        if spelled[0] and letters[spelled[0] - 1][0] == letters[spelled[0]][0] != letters[spelled[-1]][0]:
            onset, spelled = onset + 1, spelled[1:]
        cut = _tidy_cut(text, letters[spelled[0]][0], phones[onset])
        if any(map(str.isalpha, text[text_from:cut])):
            syllables.append(Syllable(text[text_from:cut], phones[phones_from:onset]))
            text_from, phones_from = cut, onset
    return (*syllables, Syllable(text[text_from:], phones[phones_from:]))


def _onset(phones: tuple[str, ...], previous: int, vowel: int) -> int:
    """The phone that starts the syllable of `vowel`."""
    if vowel - previous > 2 and phones[vowel - 2 : vowel] in _ONSETS:
        return vowel - 2
    return vowel - 1 if vowel - previous > 1 and phones[vowel - 1] != "NG" else vowel


def _tidy_cut(text: str, cut: int, phone: str) -> int:
    """Cut between doubled consonants, as in "hap-py", but not those of "ca-lle"; and before a silent h."""
    if phone in VOWELS and re.search("[aeiouäöü]h$", text[:cut], re.I):
        return cut - 1
    pair = text[cut : cut + 2].lower() if phone not in ("Y", "JH") else ""
    return cut + 1 if len(pair) == 2 and pair[0] == pair[1] and pair[0] in "bcdfgklmnprstz" else cut


def _first_letters(letters: str, phones: tuple[str, ...]) -> list[int | None]:
    """For each phone, the letter at which it starts, or None: the cheapest way to pair the two in order."""
    silent = [_silence_cost(letters, i) for i in range(len(letters))]
    costs = [0.0]
    for cost in silent:
        costs.append(costs[-1] + cost)
    moves = []
    for phone in phones:
        spellings = _CONSONANT_LETTERS.get(phone, _VOWEL_LETTERS)
        row, move = [costs[0] + 1.5], ["unspelled"]
        for i, letter in enumerate(letters):
            # The small term prefers the first of two letters that fit equally.
            paired = costs[i] + (0 if letter in spellings else 2) + i * 1e-3
            cost, step = min((paired, "paired"), (row[i] + silent[i], "silent"), (costs[i + 1] + 1.5, "unspelled"))
            row.append(cost)
            move.append(step)
        costs = row
        moves.append(move)

    firsts: list[int | None] = []
    at = len(letters)
    for move in reversed(moves):
        while move[at] == "silent":
            at -= 1
        is_paired = move[at] == "paired"
        at -= is_paired
        firsts.append(at if is_paired else None)
    return firsts[::-1]


def _silence_cost(letters: str, i: int) -> float:
    pair = letters[max(i - 1, 0) : i + 1]
    continues = len(pair) == 2 and (pair[0] == pair[1] or pair in _DIGRAPHS or not pair.strip(_VOWEL_LETTERS))
    return 0.3 if continues else 0.6 if letters[i] in "eh" else 1.0
