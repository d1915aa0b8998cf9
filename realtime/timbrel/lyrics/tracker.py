"""The forward pass over the graph: after each frame, how likely the singer is to be on each word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timbrel.arrays import Floats
from timbrel.labels import PHONES, VOWELS
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE
from timbrel.lyrics.graph import Gap, Phrase, Slot

# Chances a frame of leaving a state. A vowel is an onset, a short state, and sometimes a long one.
ONSET_ENDS, SHORT_ENDS, LONG_ENDS, CONSONANT_ENDS = 0.65, 0.2, 0.04, 0.3
HELD, HELD_AT_LINE_END = 0.03, 0.07
FILLER_TO_WORD, FILLER_TO_PAUSE = 2e-3, 0.03
# A filler that lasts becomes talk, which a few chance phones cannot end. It fades in silence instead.
FILLER_TO_TALK, TALK_ENDS, TALK_FADES = 0.03, 2e-4, 0.01
TALK = ANY_VOICE + 1  # its column
JUMP_FROM_WORD, JUMP_FROM_PAUSE, JUMP_FROM_FILLER = 5e-11, 5e-9, 5e-8
BACK_HOME = 1e-6  # to where the cursor was last trusted

# Weights against the expected way on, which has 1.
LINE_SKIPPED, LINE_AGAIN, ALTERNATIVE, STARTS_ELSEWHERE = 1e-3, 1e-4, 0.3, 1e-3

PHONE_WEIGHT, SILENCE_WEIGHT = 0.65, 0.45  # powers of the likelihood ratios
SILENCE_BIAS = 1.4  # a streaming model takes a band for a voice more often than it misses one
LEAN_RATE = 0.01  # how fast a voice's or a band's lean towards some phones is learnt, and discounted
FILLER_STAYS, FILLER_FIT, MISHEARD = 0.8, 0.85, 0.02


class _Rest(NamedTuple):
    """What may happen before a word. A filler is any voice that the lyrics lack."""

    pause: float  # the share of words' ends that lead to one
    filler: float
    resume: float  # the chance a frame that a pause ends in the word
    stray: float  # and in a filler
    welcome: float  # how likely a jump is to land here


RESTS = {
    Gap.WORD: _Rest(pause=0.03, filler=3e-5, resume=0.07, stray=4e-4, welcome=0.02),
    Gap.UNMARKED: _Rest(pause=0.25, filler=0.0017, resume=0.03, stray=3e-3, welcome=0.2),
    Gap.LINE: _Rest(pause=0.7, filler=0.007, resume=0.07, stray=5e-3, welcome=1),
    Gap.STANZA: _Rest(pause=0.7, filler=0.007, resume=0.07, stray=5e-3, welcome=3),
}


class _Builder:
    """States, and the chance a frame of each move between them. Whatever is left is the chance of staying."""

    def __init__(self) -> None:
        self.columns: list[int] = []
        self.places: list[int] = []
        self.moves: list[tuple[int, int, float]] = []

    def state(self, column: int, place: int) -> int:
        self.columns.append(column)
        self.places.append(place)
        return len(self.columns) - 1

    def link(self, sources: Sequence[tuple[int, float]], targets: Sequence[tuple[int, float]]) -> None:
        self.moves += [(source, target, leave * share) for source, leave in sources for target, share in targets]

    def word(self, slot: Slot, place: int, last: bool) -> tuple[list[tuple[int, float]], list[tuple[int, float]]]:
        """The word's first states with their shares, and its last states with their chances of leaving."""
        firsts, lasts = [], []
        total = 1 + ALTERNATIVE * (len(slot.pronunciations) - 1)
        for number, columns in enumerate(slot.pronunciations):
            held = max((at for at, column in enumerate(columns) if PHONES[column] in VOWELS), default=-1)
            exits: list[tuple[int, float]] = []
            for at, column in enumerate(columns):
                state = self.state(column, place)
                self.link(exits, [(state, 1)])
                if not at:
                    firsts.append((state, (ALTERNATIVE if number else 1) / total))
                if PHONES[column] in VOWELS:
                    short, long = self.state(column, place), self.state(column, place)
                    self.link([(state, ONSET_ENDS)], [(short, 1)])
                    self.link([(short, HELD_AT_LINE_END if last and at == held else HELD)], [(long, 1)])
                    exits = [(short, SHORT_ENDS), (long, LONG_ENDS)]
                else:
                    exits = [(state, CONSONANT_ENDS)]
            lasts += exits
        return firsts, lasts


class Tracker:
    """A place is 0 before the first word, else 1 + the position in `slots` of the word last begun."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.slots = [slot for phrase in phrases for slot in phrase.slots]
        self.lines = [phrase.line for phrase in phrases for _ in phrase.slots]
        self.turns = [phrase.turn for phrase in phrases for _ in phrase.slots]
        optional = [phrase.repeat or slot.word.backing for phrase in phrases for slot in phrase.slots]
        count = len(self.slots)
        self.openers = [at for at, slot in enumerate(self.slots) if slot.gap in (Gap.LINE, Gap.STANZA)]
        gaps = [*(slot.gap for slot in self.slots), Gap.STANZA]

        build = _Builder()
        pauses, fillers, firsts = [], [], []
        talks = {}
        lasts: list[list[tuple[int, float]]] = [[]]
        for at in range(count + 1):
            pauses.append(build.state(SILENCE, at))
            fillers.append(build.state(ANY_VOICE, at))
            if gaps[at] is not Gap.WORD:
                talks[at] = build.state(TALK, at)
            if at < count:
                first, last = build.word(self.slots[at], at + 1, gaps[at + 1] is not Gap.WORD)
                firsts.append(first)
                lasts.append(last)

        for at, gap in enumerate(gaps):
            to_pause, to_filler, resume, stray, _ = RESTS[gap]
            build.link(lasts[at], [(pauses[at], to_pause), (fillers[at], to_filler)])
            build.link([(pauses[at], stray)], [(fillers[at], 1)])
            build.link([(fillers[at], FILLER_TO_PAUSE)], [(pauses[at], 1)])
            ways = self._ways_on(at, optional)
            total = max(sum(ways.values()), 1)
            ends = [(state, rate * (1 - to_pause - to_filler)) for state, rate in lasts[at]]
            if gap is not Gap.WORD:
                build.link([(fillers[at], FILLER_TO_TALK)], [(talks[at], 1)])
                build.link([(talks[at], TALK_ENDS)], [(pauses[at], 1)])
            build.link(
                [*ends, (pauses[at], resume), (fillers[at], FILLER_TO_WORD)],
                [(state, share * weight / total) for word, weight in ways.items() for state, share in firsts[word]],
            )

        self._columns = np.array(build.columns)
        self._place_starts = np.flatnonzero(np.diff(build.places, prepend=-1))
        sources, targets, chances = (np.array(values) for values in zip(*build.moves, strict=True))
        self._sources, self._targets, self._chances = sources, targets, chances
        self._stay = 1.0 - np.bincount(sources, chances, len(self._columns))
        # Were a rest to lose what it sends to words that then fail, a long one would drain away to other places.
        self._stay[fillers] = 1 - FILLER_TO_PAUSE
        breaks = [pause for pause, gap in zip(pauses, gaps, strict=True) if gap is not Gap.WORD]
        self._stay[[fillers[at] for at in talks]] -= FILLER_TO_TALK
        self._stay[breaks] = 1 - RESTS[Gap.LINE].stray
        self._pauses, self._fillers = np.array(pauses), np.array([*fillers, *talks.values()])
        self._entries = np.array([first[0][0] for first in firsts])
        self._leaving = np.full(len(self._columns), JUMP_FROM_WORD)
        self._leaving[self._pauses] = JUMP_FROM_PAUSE
        self._leaving[self._fillers] = JUMP_FROM_FILLER
        self._welcome = np.array([RESTS[slot.gap].welcome for slot in self.slots])
        self._lean = np.ones(SILENCE)
        self._recent = np.full(SILENCE, 1 / SILENCE)
        self.restart(0, sure=False)

    def _ways_on(self, at: int, optional: Sequence[bool]) -> dict[int, float]:
        """The words that may come after place `at`, with their weights."""
        count = len(self.slots)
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

    def restart(self, place: int, *, sure: bool) -> None:
        """Wait at `place`. Unless `sure` of it, the singer may well be anywhere else."""
        self.expect_near(place)
        self._belief: Floats = np.zeros(len(self._columns))
        if not sure:
            self._belief[self._pauses[:-1]] = STARTS_ELSEWHERE * self._landing
        self._belief[self._pauses[place]] = 1
        self._belief /= self._belief.sum()

    def expect_near(self, place: int) -> None:
        """Of two lines with the same words, a jump goes to the one nearer to `place`, and rather ahead than back."""
        self._home = self._fillers[place]
        ahead = np.arange(len(self.slots)) - place
        landing = self._welcome / (60 + np.where(ahead < 0, -1.5 * ahead, ahead))
        self._landing = landing / landing.sum()

    def _weigh(self, ratios: Floats) -> Floats:
        """Likelihood ratios, softened since neighbouring frames repeat their errors."""
        silence, voice = ratios[SILENCE:].tolist()
        phones = ratios[:SILENCE] / voice
        self._lean += (LEAN_RATE * voice / (voice + silence)) * (phones - self._lean)
        weights = np.empty(TALK + 1)
        phones = (phones / self._lean) ** PHONE_WEIGHT
        recent = (FILLER_STAYS * self._recent + (1 - FILLER_STAYS) / SILENCE) * phones
        other = float(recent.sum())
        self._recent = recent / other
        weights[:SILENCE] = phones + MISHEARD * other
        weights[SILENCE] = quiet = SILENCE_BIAS * (silence / voice) ** SILENCE_WEIGHT
        unwritten = FILLER_FIT * (1 + MISHEARD) * other
        weights[ANY_VOICE] = max(unwritten, quiet)
        weights[TALK] = max(unwritten, (1 - TALK_FADES) * quiet)
        return weights

    def step(self, ratios: Floats) -> Floats:
        """Take one frame's likelihood ratios, and return the chance of each place."""
        weights = self._weigh(ratios)
        before = self._belief
        belief = before * self._stay
        belief += np.bincount(self._targets, before.take(self._sources) * self._chances, len(before))
        belief[self._entries] += (before @ self._leaving) * self._landing
        belief[self._home] += BACK_HOME
        belief *= weights.take(self._columns)
        belief += 1e-30  # keeps the arithmetic clear of denormal numbers, which are slow
        places = np.add.reduceat(belief, self._place_starts)
        share = 1 / places.sum()
        belief *= share
        self._belief = belief
        return places * share

    def astray(self) -> float:
        """The chance that the sound now is something that the lyrics lack."""
        return float(self._belief.take(self._fillers).sum())

    def resting(self) -> float:
        """The chance that no word is being sung."""
        return float(self._belief.take(self._pauses).sum()) + self.astray()

    def opens_line(self, at: int) -> bool:
        return at < len(self.slots) and self.slots[at].gap in (Gap.LINE, Gap.STANZA)
