"""English words: the dictionary, then the ways in which lyrics bend its words, then a guess."""

import re
from itertools import product

from timbrel.lyrics.pronunciation.dictionary import Phones, look_up
from timbrel.lyrics.pronunciation.rules import ways_to_sing
from timbrel.lyrics.scripts import romanize

# Words that lyrics use otherwise than the dictionary does, or that it lacks.
_SUNG = {
    "a": "AH, EY",
    "ba": "B AA",
    "cause": "K AH Z, K AO Z",
    "cos": "K AH Z",
    "coz": "K AH Z",
    "cuz": "K AH Z",
    "da": "D AA, D AH",
    "dr": "D AA K T ER",
    "em": "AH M, EH M",
    "every": "EH V R IY, EH V ER IY",
    "hes": "HH IY Z",
    "id": "AY D, AY D IY",
    "ill": "IH L, AY L",
    "im": "AY M",
    "i'm": "AY M, AA M",
    "ima": "AY M AH",
    "imma": "AY M AH",
    "i'ma": "AY M AH",
    "ive": "AY V",
    "n": "AH N, EH N",
    "o'": "AH, OW",
    "ol": "OW L",
    "st": "S EY N T, S T R IY T",
    "tryna": "T R AY N AH",
    "ur": "Y AO R",
    "us": "AH S",
    "and": "AE N D, AH N D, AE N",
    "wanna": "W AA N AH",
    "wind": "W IH N D, W AY N D",
    "live": "L IH V, L AY V",
    "ya": "Y AA, Y AH",
    "yeah": "Y AE, Y EH",
}
_ENDINGS = {"'ll": "AH L", "'d": "D", "'ve": "AH V", "'re": "ER", "n't": "AH N T"}
_MOST_STRETCHES = 4


def pronounce(word: str) -> list[Phones]:
    """The ways to sing a lower-case word."""
    word = re.sub("[^a-z']", "", romanize(word))
    if not (bare := word.strip("'")):
        return []
    if ways := known(word):
        return ways
    if not re.search("[aeiouy]", bare):
        return ways_to_sing(look_up(letter)[-1:] for letter in bare if letter != "'")
    from timbrel.lyrics.pronunciation.guesser import shipped_guesser

    return [shipped_guesser()(re.sub(r"(.)\1\1+", r"\1\1", bare))]


def known(word: str) -> list[Phones]:
    """The ways to sing a word that is in the dictionary, or plainly made from one that is."""
    bare = word.strip("'")
    if word.endswith("in'") and (ways := _dropped_g(bare)):
        return ways
    if ways := _listed(word) or _listed(bare) or (bare.endswith("in") and _dropped_g(bare)) or _unstretched(bare):
        return ways
    for ending, phones in _ENDINGS.items():
        if bare.endswith(ending) and (ways := _listed(bare.removesuffix(ending))):
            return [(*way, *phones.split()) for way in ways]
    return [_plural(way) for way in _listed(re.sub("'?[sz]$", "", bare))] if len(bare) > 3 else []


def _listed(word: str) -> list[Phones]:
    return [tuple(way.split()) for way in _SUNG[word].split(",")] if word in _SUNG else look_up(word)


def _dropped_g(word: str) -> list[Phones]:
    return [(*way[:-1], "N") for way in look_up(word + "g")]


def _unstretched(word: str) -> list[Phones]:
    """Read "loooove" as "love", and "goood" as "good"."""
    runs = [run[0] for run in re.finditer(r"(.)\1*", word)]
    if not 0 < sum(len(run) > 1 for run in runs) <= _MOST_STRETCHES or max(map(len, runs)) < 3:
        return []
    shorter = product(*([run[0], run[:2]] if len(run) > 2 else [run] for run in runs))
    spellings = ["".join(letters) for letters in shorter]
    # Short words are stretched from one letter ("nooo"), and longer ones more often from two ("goood").
    if len(runs) > 2 and re.search("ooo[dklmnt]|eee[dklnpt]", word):
        spellings.reverse()
    return next(filter(None, (_listed(each) or _dropped_g(each) for each in spellings)), [])


def _plural(phones: Phones) -> Phones:
    if phones[-1] in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return (*phones, "IH", "Z")
    return (*phones, "S" if phones[-1] in ("P", "T", "K", "F", "TH") else "Z")
