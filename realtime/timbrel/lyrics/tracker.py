"""The forward pass over the graph: after each frame, how likely the singer is to be on each word."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from timbrel.arrays import Floats
from timbrel.labels import PHONES, VOWELS
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE
from timbrel.lyrics.graph import Gap, Phrase, Slot

T = dict(
    scale=0.5,
    filler=0.8,
    stick=0.5,
    lrate=0.002,
    lnorm=0.7,
    lvw=0.4,
    lvb=1.0,
    memory=0.2,
    vs=3,
    vl=0.3,
    cl=0.5,
    held=0.06,
    cs=2,
    wp=0.15,
    wl=0.08,
    wf=1e-4,
    wpf=1e-3,
    lp=0.7,
    ll=0.02,
    lf=0.01,
    lpf=3e-3,
    fx=3e-3,
    fp=0.01,
    skip=0.01,
    again=0.003,
    jump=1e-5,
    jumpw=1e-7,
    jumpf=1e-4,
    mid=0.02,
    start=0.05,
    alt=0.3,
)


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
        total = 1 + T["alt"] * (len(slot.pronunciations) - 1)
        for number, columns in enumerate(slot.pronunciations):
            held = max((at for at, column in enumerate(columns) if PHONES[column] in VOWELS), default=-1)
            chain = []
            for at, column in enumerate(columns):
                if PHONES[column] in VOWELS:
                    rates = [0.6] * (T["vs"] - 1) + [T["held"] if last and at == held else T["vl"] / 2]
                else:
                    rates = [0.8] * (T["cs"] - 1) + [T["cl"] * 0.7]
                chain += [(self.state(column, place), rate) for rate in rates]
            self.moves += [(state, following, rate) for (state, rate), (following, _) in pairwise(chain)]
            firsts.append((chain[0][0], (T["alt"] if number else 1) / total))
            lasts.append(chain[-1])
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
        lasts: list[list[tuple[int, float]]] = [[]]
        for at in range(count + 1):
            pauses.append(build.state(SILENCE, at))
            fillers.append(build.state(ANY_VOICE, at))
            if at < count:
                first, last = build.word(self.slots[at], at + 1, gaps[at + 1] is not Gap.WORD)
                firsts.append(first)
                lasts.append(last)

        for at, gap in enumerate(gaps):
            inside = gap is Gap.WORD
            to_pause, to_filler = (T["wp"], T["wf"]) if inside else (T["lp"], T["lf"])
            resume, stray = (T["wl"], T["wpf"]) if inside else (T["ll"], T["lpf"])
            if gap is Gap.UNMARKED:
                to_pause, to_filler = 0.25, T["lf"] / 6
            build.link(lasts[at], [(pauses[at], to_pause), (fillers[at], to_filler)])
            build.link([(pauses[at], stray)], [(fillers[at], 1)])
            build.link([(fillers[at], T["fp"])], [(pauses[at], 1)])
            ways = self._ways_on(at, optional)
            total = max(sum(ways.values()), 1)
            build.link(
                [
                    *((state, rate * (1 - to_pause - to_filler)) for state, rate in lasts[at]),
                    (pauses[at], resume),
                    (fillers[at], T["fx"]),
                ],
                [(state, share * weight / total) for word, weight in ways.items() for state, share in firsts[word]],
            )

        self._columns = np.array(build.columns)
        self._place_starts = np.flatnonzero(np.diff(build.places, prepend=-1))
        sources, targets, chances = (np.array(values) for values in zip(*build.moves, strict=True))
        self._sources, self._targets, self._chances = sources, targets, chances
        self._stay = 1 - np.bincount(sources, chances, len(self._columns))
        # Were a rest to lose what it sends to words that then fail, a long one would drain away to other places.
        self._stay[fillers] = 1 - T["fp"]
        self._stay[[pause for pause, gap in zip(pauses, gaps, strict=True) if gap is not Gap.WORD]] = 1 - T["lpf"]
        self._pauses, self._fillers = np.array(pauses), np.array(fillers)
        self._entries = np.array([first[0][0] for first in firsts])
        self._leaving = np.full(len(self._columns), T["jumpw"])
        self._leaving[self._pauses] = T["jump"]
        self._leaving[self._fillers] = T["jumpf"]
        self._welcome = np.array(
            [{Gap.WORD: T["mid"], Gap.UNMARKED: 0.2, Gap.LINE: 1, Gap.STANZA: 3}[slot.gap] for slot in self.slots]
        )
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
                ways[self.openers[line - 1]] = T["again"]
            if line + 1 < len(self.openers):
                ways[self.openers[line + 1]] = T["skip"]
        if at < count and optional[at] and (self.slots[at].gap is not Gap.WORD or not optional[at - 1]):
            after = next((later for later in range(at, count) if not optional[later]), None)
            if after is not None:
                ways[after] = 1.0
        return ways

    def restart(self, place: int, *, sure: bool) -> None:
        """Wait at `place`. Unless `sure` of it, the singer may well be anywhere else."""
        self.expect_near(place)
        self._belief = np.zeros(len(self._columns))
        if not sure:
            self._belief[self._pauses[:-1]] = T["start"] * self._landing
        self._belief[self._pauses[place]] = 1
        self._belief /= self._belief.sum()

    def expect_near(self, place: int) -> None:
        """Of two lines with the same words, a jump goes to the one nearer to `place`, and rather ahead than back."""
        ahead = np.arange(len(self.slots)) - place
        landing = self._welcome / (60 + np.where(ahead < 0, -1.5 * ahead, ahead))
        self._landing = landing / landing.sum()

    def _weigh(self, ratios: Floats) -> Floats:
        """Likelihood ratios, softened since neighbouring frames repeat their errors."""
        silence, voice = ratios[SILENCE:].tolist()
        phones = ratios[:SILENCE] / voice
        self._lean += (T["lrate"] * voice / (voice + silence)) * (phones - self._lean)
        weights = np.empty(ANY_VOICE + 1)
        weights[:SILENCE] = phones = (phones / self._lean ** T["lnorm"]) ** T["scale"]
        weights[SILENCE] = (silence / voice) ** T["lvw"] * T["lvb"]
        other = T["filler"] * (1 - T["stick"] + T["stick"] * (self._recent @ phones))
        weights[ANY_VOICE] = max(other, weights[SILENCE])
        recent = (self._recent + T["memory"] / SILENCE) * phones
        self._recent = recent / recent.sum()
        return weights

    def step(self, ratios: Floats) -> Floats:
        """Take one frame's likelihood ratios, and return the chance of each place."""
        weights = self._weigh(ratios)
        before = self._belief
        belief = np.bincount(self._targets, before.take(self._sources) * self._chances, len(before))
        belief += before * self._stay
        belief[self._entries] += (before @ self._leaving) * self._landing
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
