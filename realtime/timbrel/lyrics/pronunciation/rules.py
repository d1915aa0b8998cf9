"""Spelling rules: reading a word from left to right, the first rule that fits gives the next sounds.

A rule is `before<letters>after SOUNDS`, and `;` or a new line ends it. `before` and `after` are regular expressions
for the neighbours, in which a capital stands for one of the language's classes of letters. `letters` may list
several spellings with commas. `A|B` is a sound that is sung in two ways, the usual one first, `A+B` is two sounds
and `-` is none.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from timbrel.lyrics.pronunciation.dictionary import Phones
from timbrel.lyrics.scripts import romanize

MOST_WAYS = 4


@dataclass
class Spelling:
    """`words` lists exceptions as `word,word SOUNDS`. `sounds` has the nearest phones to those that English lacks."""

    rules: str
    classes: Mapping[str, str]
    words: str = ""
    sounds: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, word: str) -> list[Phones]:
        """The ways to sing a lower-case word. An apostrophe parts it, as in "l'amour"."""
        sounds = [sound for part in re.findall("[^']+'?", word) for sound in self.read(part)]
        return ways_to_sing([self._nearest(way) for way in sound.split("|")] for sound in sounds)

    def lists(self, word: str) -> bool:
        return word in self._exceptions

    def read(self, word: str) -> list[str]:
        """The language's own sounds for a word."""
        if word in self._exceptions:
            return self._exceptions[word]
        word = "".join(letter if letter in self._rules or letter == "'" else romanize(letter) for letter in word)
        sounds, at = [], 0
        while at < len(word):
            for before, letters, after, result in self._rules.get(word[at], ()):
                if (
                    word.startswith(letters, at)
                    and (not after or re.match(after, word[at + len(letters) :]))
                    and (not before or re.search(before, word[:at]))
                ):
                    sounds += result
                    at += len(letters)
                    break
            else:
                at += 1
        return sounds

    def _nearest(self, way: str) -> Phones:
        return tuple(
            phone for sound in way.split("+") for phone in self.sounds.get(sound, sound).split() if phone != "-"
        )

    @cached_property
    def _exceptions(self) -> dict[str, list[str]]:
        return {word: sounds for words, *sounds in _entries(self.words) for word in words.split(",")}

    @cached_property
    def _rules(self) -> dict[str, list[tuple[str, str, str, list[str]]]]:
        classes = str.maketrans(dict(self.classes))
        rules = defaultdict(list)
        for pattern, *sounds in _entries(self.rules):
            before, spellings, after = re.split("[<>]", pattern.translate(classes))
            for letters in spellings.split(","):
                rules[letters[0]].append((before and f"(?:{before})$", letters, after, sounds))
        return dict(rules)


def ways_to_sing(choices: Iterable[list[Phones]]) -> list[Phones]:
    """Join pieces that each have one or more ways: all the usual ways first, then one other way at a time."""
    pieces = list(choices)
    usual = [piece[0] for piece in pieces]
    others = [[*usual[:i], way, *usual[i + 1 :]] for i in reversed(range(len(pieces))) for way in pieces[i][1:]]
    joined = (tuple(phone for piece in way for phone in piece) for way in [usual, *others[: MOST_WAYS - 1]])
    return list(dict.fromkeys(joined))


def _entries(table: str) -> list[list[str]]:
    return [entry.split() for entry in re.split("[;\n]", table) if entry.strip()]
