"""The lyrics as a Markov chain: states for phones and rests, and the chance a frame of each move between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timbrel.arrays import Floats
from timbrel.labels import PHONES, VOWELS
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE
from timbrel.lyrics.graph import Gap, Phrase, Slot

# Chances a frame of leaving a state. A vowel is an onset, a short state, and sometimes a long one.
ONSET_ENDS, SHORT_ENDS, LONG_ENDS, CONSONANT_ENDS = 0.65, 0.25, 0.04, 0.4
HELD, HELD_AT_LINE_END = 0.01, 0.07
FILLER_TO_WORD, FILLER_TO_PAUSE = 2e-3, 0.03
# A filler that lasts becomes talk, which a few chance phones cannot end.
FILLER_TO_TALK, TALK_ENDS = 0.03, 2e-4
TALK = ANY_VOICE + 1  # its column

# Weights against the expected way on, which has 1.
LINE_SKIPPED, LINE_AGAIN, ALTERNATIVE = 1e-3, 1e-4, 0.3

Links = list[tuple[int, float]]  # states, each with its share or its chance of leaving


class Rest(NamedTuple):
    """What may happen before a word. A filler is any voice that the lyrics lack."""

    pause: float  # the share of words' ends that lead to one
    filler: float
    resume: float  # the chance a frame that a pause ends in the word
    stray: float  # and in a filler
    welcome: float  # how likely a jump is to land here


RESTS = {
    Gap.WORD: Rest(pause=0.03, filler=3e-5, resume=0.07, stray=4e-4, welcome=0.02),
    Gap.UNMARKED: Rest(pause=0.25, filler=0.0017, resume=0.03, stray=3e-3, welcome=0.2),
    Gap.LINE: Rest(pause=0.7, filler=0.007, resume=0.07, stray=5e-3, welcome=1),
    Gap.STANZA: Rest(pause=0.7, filler=0.007, resume=0.07, stray=5e-3, welcome=3),
}


class Chain:
    """A place is 0 before the first word, else 1 + the position in `slots` of the word last begun.

    States are numbered in the order of their places.
    """

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.slots = [slot for phrase in phrases for slot in phrase.slots]
        self.openers = [at for at, slot in enumerate(self.slots) if slot.gap in (Gap.LINE, Gap.STANZA)]
        self._optional = [phrase.repeat or slot.word.backing for phrase in phrases for slot in phrase.slots]
        self._gaps = [*(slot.gap for slot in self.slots), Gap.STANZA]
        self._columns: list[int] = []
        self._places: list[int] = []
        self._moves: list[tuple[int, int, float]] = []
        self._fixed_stays: dict[int, float] = {}
        self.firsts: list[Links] = []
        lasts: list[Links] = [[]]
        rests = []
        for at, gap in enumerate(self._gaps):
            kinds = (SILENCE, ANY_VOICE) if gap is Gap.WORD else (SILENCE, ANY_VOICE, TALK)
            rests.append([self._state(column, at) for column in kinds])
            if at < len(self.slots):
                first, last = self._word(self.slots[at], at + 1, self._gaps[at + 1] is not Gap.WORD)
                self.firsts.append(first)
                lasts.append(last)
        for at, states in enumerate(rests):
            self._join(at, lasts[at], *states)

        self.columns, self.places = np.array(self._columns), np.array(self._places)
        self._sources, self._targets, self._chances = (np.array(values) for values in zip(*self._moves, strict=True))
        self._stay = 1.0 - np.bincount(self._sources, self._chances, len(self.columns))
        self._stay[list(self._fixed_stays)] = list(self._fixed_stays.values())
        del self._columns, self._places, self._moves

    def advance(self, belief: Floats) -> Floats:
        """The chance of each state one frame later."""
        moved = np.bincount(self._targets, belief[self._sources] * self._chances, len(belief))
        moved += belief * self._stay
        return moved

    def _state(self, column: int, place: int) -> int:
        self._columns.append(column)
        self._places.append(place)
        return len(self._columns) - 1

    def _link(self, sources: Links, targets: Links) -> None:
        self._moves += [(source, target, leave * share) for source, leave in sources for target, share in targets]

    def _word(self, slot: Slot, place: int, last: bool) -> tuple[Links, Links]:
        """The word's first states with their shares, and its last states with their chances of leaving."""
        firsts, lasts = [], []
        total = 1 + ALTERNATIVE * (len(slot.pronunciations) - 1)
        for number, columns in enumerate(slot.pronunciations):
            held = max((at for at, column in enumerate(columns) if PHONES[column] in VOWELS), default=-1)
            exits: Links = []
            for at, column in enumerate(columns):
                state = self._state(column, place)
                self._link(exits, [(state, 1)])
                if not at:
                    firsts.append((state, (ALTERNATIVE if number else 1) / total))
                if PHONES[column] in VOWELS:
                    short, long = self._state(column, place), self._state(column, place)
                    self._link([(state, ONSET_ENDS)], [(short, 1)])
                    self._link([(short, HELD_AT_LINE_END if last and at == held else HELD)], [(long, 1)])
                    exits = [(short, SHORT_ENDS), (long, LONG_ENDS)]
                else:
                    exits = [(state, CONSONANT_ENDS)]
            lasts += exits
        return firsts, lasts

    def _join(self, at: int, lasts: Links, pause: int, filler: int, talk: int | None = None) -> None:
        """Lead from the word before place `at`, straight or through its rests, to the words that may come next."""
        rest = RESTS[self._gaps[at]]
        self._link(lasts, [(pause, rest.pause), (filler, rest.filler)])
        self._link([(pause, rest.stray)], [(filler, 1)])
        self._link([(filler, FILLER_TO_PAUSE)], [(pause, 1)])
        # Were a rest to lose what it sends to words that then fail, a long one would drain away to other places.
        self._fixed_stays[filler] = 1 - FILLER_TO_PAUSE
        if talk is not None:
            self._link([(filler, FILLER_TO_TALK)], [(talk, 1)])
            self._link([(talk, TALK_ENDS)], [(pause, 1)])
            self._fixed_stays[filler] -= FILLER_TO_TALK
            self._fixed_stays[pause] = 1 - RESTS[Gap.LINE].stray
        ways = self._ways_on(at)
        total = max(sum(ways.values()), 1)
        ends = [(state, rate * (1 - rest.pause - rest.filler)) for state, rate in lasts]
        self._link(
            [*ends, (pause, rest.resume), (filler, FILLER_TO_WORD)],
            [(state, share * weight / total) for word, weight in ways.items() for state, share in self.firsts[word]],
        )

    def _ways_on(self, at: int) -> dict[int, float]:
        """The words that may come after place `at`, with their weights."""
        count, optional = len(self.slots), self._optional
        ways = {at: 1.0} if at < count else {}
        if at == count or self.slots[at].gap in (Gap.LINE, Gap.STANZA):
            line = int(np.searchsorted(self.openers, at))
            if line:
                ways[self.openers[line - 1]] = LINE_AGAIN
            if line + 1 < len(self.openers):
                ways[self.openers[line + 1]] = LINE_SKIPPED
        if at < count and optional[at] and (self.slots[at].gap is not Gap.WORD or not optional[at - 1]):
            after = next((later for later in range(at, count) if not optional[later]), None)
            if after is not None:
                ways[after] = 1.0
        return ways
