"""The forward pass over the chain: after each frame, how likely the singer is to be on each word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timbrel.arrays import Floats
from timbrel.lyrics.chain import RESTS, TALK, Chain
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE
from timbrel.lyrics.graph import Gap, Phrase

JUMP_FROM_WORD, JUMP_FROM_PAUSE, JUMP_FROM_FILLER = 5e-11, 5e-9, 5e-8
BACK_HOME = 1e-6  # to where the cursor was last trusted
STARTS_ELSEWHERE = 1e-3

PHONE_WEIGHT = 0.65  # a power of the likelihood ratios
SILENCE_BIAS = 1.5  # a streaming model takes a band for a voice more often than it misses one
FILLER_STAYS, MISHEARD = 0.8, 0.02
TALK_FADES = 0.01  # a frame, in silence
CLARITY_RATE = 0.04


class Trust(NamedTuple):
    """How the model is believed at some clarity, which is the recent share of the likeliest phone."""

    clarity: float
    silence_weight: float  # a power of its likelihood ratio
    lean_rate: float  # how fast a voice's or a band's lean towards some phones is learnt, and discounted
    filler_fit: float  # over a band even the right words fit badly, so others are suspected less


BLURRED = Trust(clarity=0.22, silence_weight=0.3, lean_rate=0.02, filler_fit=0.75)
CLEAR = Trust(clarity=0.3, silence_weight=0.6, lean_rate=0.01, filler_fit=0.95)


def trust_at(clarity: float) -> Trust:
    if not BLURRED.clarity < clarity < CLEAR.clarity:
        return BLURRED if clarity <= BLURRED.clarity else CLEAR
    share = (clarity - BLURRED.clarity) / (CLEAR.clarity - BLURRED.clarity)
    return Trust(*(low + share * (high - low) for low, high in zip(BLURRED, CLEAR, strict=True)))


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
        self._lean = np.ones(SILENCE)
        self._recent = np.full(SILENCE, 1 / SILENCE)
        self._clarity = (BLURRED.clarity + CLEAR.clarity) / 2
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
        voiced, listed = voice / (voice + silence), phones.tolist()
        self._clarity += CLARITY_RATE * voiced * (max(listed) / sum(listed) - self._clarity)
        trust = trust_at(self._clarity)
        self._lean += (trust.lean_rate * voiced) * (phones - self._lean)
        weights = np.empty(TALK + 1)
        phones = (phones / self._lean) ** PHONE_WEIGHT
        recent = (FILLER_STAYS * self._recent + (1 - FILLER_STAYS) / SILENCE) * phones
        other = float(recent.sum())
        self._recent = recent / other
        weights[:SILENCE] = phones + MISHEARD * other
        weights[SILENCE] = quiet = SILENCE_BIAS * (silence / voice) ** trust.silence_weight
        unwritten = trust.filler_fit * (1 + MISHEARD) * other
        weights[ANY_VOICE] = max(unwritten, quiet)
        weights[TALK] = max(unwritten, (1 - TALK_FADES) * quiet)
        return weights

    def step(self, ratios: Floats) -> Floats:
        """Take one frame's likelihood ratios, and return the chance of each place."""
        weights = self._weigh(ratios)
        belief = self._chain.advance(self._belief)
        belief[self._entries] += (self._belief @ self._jumping) * self._landing
        belief[self._home] += BACK_HOME
        belief *= weights[self._chain.columns]
        belief += 1e-30  # keeps the arithmetic clear of denormal numbers, which are slow
        places = np.add.reduceat(belief, self._place_starts)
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
