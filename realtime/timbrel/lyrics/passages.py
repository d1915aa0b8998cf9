"""What the search expects of singing: how long sounds and gaps last, and what it costs to leave words out."""

from functools import cache

from timbrel.labels import PHONES, VOWELS
from timbrel.lyrics.durations import STEP, Duration, peaked
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE
from timbrel.lyrics.graph import Gap, Phrase, Slot
from timbrel.lyrics.search import Branch, Choice, Passage, Sound

BACKGROUND = ANY_VOICE  # in the search's scores: no voice, or singing that the lyrics lack
HELD_CONSONANTS = frozenset({"L", "M", "N", "NG", "R", "V", "Z"})

# Lengths are in frames of 20 ms, and costs in the search's weighted nats.
VOWEL = peaked(2, 7, 500, rise=1.5, fall=1.4)
LAST_VOWEL = peaked(2, 10, 1000, rise=1.5, fall=0.7)  # of a line, which is often held
VOCALISE = peaked(2, 30, 1000, rise=0.8, fall=0.8)  # one "ah" of several
CONSONANT = peaked(1, 3, 30, rise=1.0, fall=1.5)
HELD_CONSONANT = peaked(1, 3, 250, rise=1.0, fall=0.8)

SKIP_COST, SKIP_COST_A_PHONE = 6.0, 0.7
ALTERNATIVE_COST = 1.0  # of a word's less usual pronunciation


def _break(cost: float) -> Duration:
    return Duration(1, -cost, endless=True)


_LINE_PAUSE = Sound(SILENCE, peaked(1, 15, 250, rise=0, fall=0.1))
# Inside a line, only a short break may hold other singing.
GAPS = {
    Gap.WORD: (
        Sound(SILENCE, peaked(1, 3, 120, rise=0, fall=0.6, cost=1.5)),
        Sound(SILENCE, _break(18)),
        Sound(BACKGROUND, peaked(8, 8, 2000, rise=0, fall=1.5, cost=9)),
    ),
    Gap.UNMARKED: (Sound(SILENCE, peaked(1, 5, 120, rise=0, fall=0.1, cost=1)), Sound(BACKGROUND, _break(9))),
    Gap.LINE: (_LINE_PAUSE, Sound(BACKGROUND, _break(4))),
    Gap.STANZA: (_LINE_PAUSE, Sound(BACKGROUND, _break(2))),
}


def _phone(column: int, last: bool) -> Sound:
    if PHONES[column] in VOWELS:
        return Sound(column, LAST_VOWEL if last else VOWEL)
    return Sound(column, HELD_CONSONANT if PHONES[column] in HELD_CONSONANTS else CONSONANT)


@cache
def gap_choice(kind: Gap) -> Choice:
    """Nothing, a pause, or a break of any length."""
    return Branch(()), *(Branch((sound,)) for sound in GAPS[kind])


def _is_vocalise(slot: Slot) -> bool:
    return len(slot.word.phones) == 1 and slot.word.phones[0] in VOWELS


def _word(slot: Slot, last: bool, vocalise: bool) -> Choice:
    branches = []
    for number, columns in enumerate(slot.pronunciations):
        held = max((place for place, column in enumerate(columns) if PHONES[column] in VOWELS), default=-1)
        sounds = tuple(_phone(column, last and place == held) for place, column in enumerate(columns))
        if vocalise:
            sounds = tuple(Sound(column, VOCALISE) for column in columns)
        branches.append(Branch(sounds, ALTERNATIVE_COST if number else 0.0))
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
    skip = 0.0 if phrase.repeat or phrase.optional or not phones else SKIP_COST + SKIP_COST_A_PHONE * phones
    guide = phrase.guide and (phrase.guide[0] / STEP, phrase.guide[1] / STEP)
    return Passage(choices[0], tuple(choices[1:]), skip, guide, phrase.opens_line)
