"""What the search expects of singing: how long sounds and gaps last, and what it costs to leave words out."""

from functools import cache

from timbrel.labels import PHONES, VOWELS
from timbrel.lyrics.durations import STEP, Duration, peaked
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE
from timbrel.lyrics.graph import Gap, Phrase, Slot
from timbrel.lyrics.search import Branch, Choice, Passage, Sound

BACKGROUND = ANY_VOICE  # in the search's scores: no voice, or singing that the lyrics lack
HELD_CONSONANTS = frozenset({"L", "M", "N", "NG", "R", "V", "Z"})

P = dict(
    vu=7,
    vr=1.5,
    vf=1.4,
    cr=1.0,
    cf=1.5,
    hf=0.8,
    wp=1.5,
    wpf=0.6,
    wb=18.0,
    af=1.5,
    ab=9,
    lb=4.0,
    vocu=30,
    vocr=0.8,
    lpf=0.1,
    sb=2.0,
    skip=6,
    skipp=0.7,
    alt=1.0,
    ub=9.0,
    up=1.0,
)


@cache
def _phone(column: int, last: bool) -> Sound:
    """`last` marks a line's last syllable, which is often held."""
    if PHONES[column] in VOWELS:
        return Sound(column, peaked(2, P["vu"] + 3 * last, 1000 if last else 500, P["vr"], P["vf"] / (1 + last)))
    if PHONES[column] in HELD_CONSONANTS:
        return Sound(column, peaked(1, 3, 250, P["cr"], P["hf"]))
    return Sound(column, peaked(1, 3, 30, P["cr"], P["cf"]))


@cache
def gap_choice(kind: Gap) -> Choice:
    """Nothing, a pause, or a break of any length. Inside a line, only a short break may hold other singing."""
    if kind is Gap.WORD:
        sounds = [
            Sound(SILENCE, peaked(1, 3, 120, 0, P["wpf"], P["wp"])),
            Sound(SILENCE, Duration(1, -P["wb"], endless=True)),
            Sound(BACKGROUND, peaked(8, 8, 2000, 0, P["af"], P["ab"])),
        ]
    else:
        pause = peaked(1, 5, 120, 0, P["lpf"], P["up"]) if kind is Gap.UNMARKED else peaked(1, 15, 250, 0, P["lpf"])
        cost = {Gap.UNMARKED: P["ub"], Gap.LINE: P["lb"], Gap.STANZA: P["sb"]}[kind]
        sounds = [Sound(SILENCE, pause), Sound(BACKGROUND, Duration(1, -cost, endless=True))]
    return Branch(()), *(Branch((sound,)) for sound in sounds)


def _is_vocalise(slot: Slot) -> bool:
    return len(slot.word.phones) == 1 and slot.word.phones[0] in VOWELS


def _word(slot: Slot, last: bool, vocalise: bool) -> Choice:
    branches = []
    for number, columns in enumerate(slot.pronunciations):
        held = max((place for place, column in enumerate(columns) if PHONES[column] in VOWELS), default=-1)
        sounds = tuple(_phone(column, last and place == held) for place, column in enumerate(columns))
        if vocalise:
            sounds = tuple(Sound(column, peaked(2, P["vocu"], 1000, P["vocr"], P["vocr"])) for column in columns)
        branches.append(Branch(sounds, P["alt"] if number else 0.0))
    if slot.word.backing:
        branches.append(Branch(()))
    return tuple(branches)


def passage(phrase: Phrase) -> Passage:
    """The choices alternate between words and the gaps between them."""
    choices = []
    vowels_only = [False, *map(_is_vocalise, phrase.slots), False]
    for slot, before, this, after in zip(phrase.slots, vowels_only, vowels_only[1:], vowels_only[2:], strict=False):
        choices += [gap_choice(slot.gap), _word(slot, slot is phrase.slots[-1], this and (before or after))]
    phones = sum(len(slot.pronunciations[0]) for slot in phrase.slots if not slot.word.backing)
    skip = 0.0 if phrase.repeat or phrase.optional or not phones else P["skip"] + P["skipp"] * phones
    guide = phrase.guide and (phrase.guide[0] / STEP, phrase.guide[1] / STEP)
    return Passage(choices[0], tuple(choices[1:]), skip, guide, phrase.opens_line)
