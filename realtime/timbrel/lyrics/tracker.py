"""The forward pass over the chain: after each frame, how likely the singer is to be on each word."""

from collections.abc import Sequence

import numpy as np

from timbrel.arrays import Floats
from timbrel.lyrics.chain import RESTS, TALK, Chain
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE
from timbrel.lyrics.graph import Gap, Phrase

JUMP_FROM_WORD, JUMP_FROM_PAUSE, JUMP_FROM_FILLER = 5e-11, 5e-9, 5e-8
BACK_HOME = 1e-6  # to where the cursor was last trusted
STARTS_ELSEWHERE = 1e-3
LEAD_FRAMES = 0  # a word that is likely to begin this soon counts as begun, which makes up for the model's delay

PHONE_WEIGHT, SILENCE_WEIGHT = 0.65, 0.45  # powers of the likelihood ratios
SILENCE_BIAS = 1.4  # a streaming model takes a band for a voice more often than it misses one
LEAN_RATE = 0.01  # how fast a voice's or a band's lean towards some phones is learnt, and discounted
FILLER_STAYS, FILLER_FIT, MISHEARD = 0.8, 0.85, 0.02
TALK_FADES = 0.01  # a frame, in silence


class Tracker:
    """Its places are those of the `Chain`."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._chain = chain = Chain(phrases)
        self.slots, self.openers = chain.slots, chain.openers
        self.lines = [phrase.line for phrase in phrases for _ in phrase.slots]
        self.turns = [phrase.turn for phrase in phrases for _ in phrase.slots]
        self._place_starts = np.flatnonzero(np.diff(chain.places, prepend=-1))
        self._pauses = np.flatnonzero(chain.columns == SILENCE)
        self._fillers = np.flatnonzero(chain.columns == ANY_VOICE)
        self._unwritten = np.flatnonzero(chain.columns >= ANY_VOICE)
        self._entries = np.array([first[0][0] for first in chain.firsts])
        self._jumping = np.full(len(chain.columns), JUMP_FROM_WORD)
        self._jumping[self._pauses] = JUMP_FROM_PAUSE
        self._jumping[self._unwritten] = JUMP_FROM_FILLER
        self._welcome = np.array([RESTS[slot.gap].welcome for slot in self.slots])
        self._ending = chain.leaving_within(LEAD_FRAMES) * (chain.columns < SILENCE)
        self._lean = np.ones(SILENCE)
        self._recent = np.full(SILENCE, 1 / SILENCE)
        self.restart(0, sure=False)

    def restart(self, place: int, *, sure: bool) -> None:
        """Wait at `place`. Unless `sure` of it, the singer may well be anywhere else."""
        self.expect_near(place)
        self._belief: Floats = np.zeros(len(self._chain.columns))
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
        belief = self._chain.advance(self._belief)
        belief[self._entries] += (self._belief @ self._jumping) * self._landing
        belief[self._home] += BACK_HOME
        belief *= weights.take(self._chain.columns)
        belief += 1e-30  # keeps the arithmetic clear of denormal numbers, which are slow
        places = np.add.reduceat(belief, self._place_starts)
        ending = np.add.reduceat(belief * self._ending, self._place_starts)
        places -= ending
        places[1:] += ending[:-1]
        share = 1 / places.sum()
        belief *= share
        self._belief = belief
        return places * share

    def astray(self) -> float:
        """The chance that the sound now is something that the lyrics lack."""
        return float(self._belief.take(self._unwritten).sum())

    def resting(self) -> float:
        """The chance that no word is being sung."""
        return float(self._belief.take(self._pauses).sum()) + self.astray()

    def opens_line(self, at: int) -> bool:
        return at < len(self.slots) and self.slots[at].gap in (Gap.LINE, Gap.STANZA)
