"""The detailed model of the ear: spikes on 251 nerve fibres, 0.1 Bark apart, each simulated 50 times."""

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.features.ear.cochlea import SAMPLE_RATE, BasilarMembrane, Synapses
from timbrel.features.ear.filters import compiled, hertz_at

CENTRES = hertz_at(0.1 * np.arange(251)).clip(20, 0.45 * SAMPLE_RATE)
REPETITIONS = (30, 12, 8)  # with a high, medium and low spontaneous rate
DEAD_SECONDS, RECOVERY_SECONDS = 0.75e-3, 0.8e-3
BLOCK = 128  # samples at a time, so that every stage works within the processor's cache

_since = np.arange(round(0.01 * SAMPLE_RATE)) / SAMPLE_RATE - DEAD_SECONDS
# The chance that a release fires a spike, by the samples since the last spike.
READINESS = np.where(_since < 0, 0, 1 - 0.55 * np.exp(-_since / RECOVERY_SECONDS)).astype(np.float32)


def pascals(decibels: float) -> float:
    """The RMS pressure of a sound pressure level."""
    return 20e-6 * 10 ** (decibels / 20)


@compiled
def _uniform(state: int) -> tuple[int, float]:
    """A step of Knuth's 64-bit congruential generator, and a draw in (0, 1). numpy's costs a call for each draw."""
    state = state * 6364136223846793005 + 1442695040888963407
    return state, (((state >> 32) & 0xFFFFFFFF) + 0.5) * 2.0**-32


@compiled
def _fire(releases: Floats, repetitions: Ints, now: int, waits: Floats, last: Ints, seed: Ints, delays: Floats) -> Ints:
    """Spikes `(time, fibres)`, summed over the repetitions.

    All the repetitions of one kind of fibre release as one Poisson process, and each release goes to one of them at
    random. That is the same as simulating each alone, but draws once a release instead of once a sample.
    """
    fibres = releases.shape[2]
    spikes = np.zeros((len(releases), fibres), np.uint8)
    due = np.empty(fibres + 1, np.uint32)
    state = seed[0]
    for t in range(len(releases)):
        for kind in range(len(repetitions)):
            count, wait = repetitions[kind], waits[kind]
            share = np.float32(count / SAMPLE_RATE)
            for fibre in range(fibres):
                wait[fibre] -= share * releases[t, kind, fibre]
            pending = 0
            for fibre in range(fibres):
                due[np.uint32(pending)] = fibre
                pending += wait[fibre] < 0
            # Both loops list what is still due without a branch, since a random branch costs more than the work.
            while pending:
                again = 0
                for position in range(pending):
                    fibre = due[position]
                    state, draw = _uniform(state)
                    which = np.uint32(draw * count)
                    since = now + t - last[kind, fibre, which]
                    fires = draw * count - which < READINESS[np.uint32(min(since, len(READINESS) - 1))]
                    last[kind, fibre, which] += fires * since
                    spikes[t, fibre] += fires
                    state, draw = _uniform(state)
                    wait[fibre] += delays[np.uint32(draw * len(delays))]
                    due[np.uint32(again)] = fibre
                    again += wait[fibre] < 0
                pending = again
    seed[0] = state
    return spikes


_DELAYS = -np.log((np.arange(4096, dtype=np.float32) + 0.5) / 4096)  # quantiles of the exponential distribution


class DetailedEar:
    """Fibres do not interact, so `centres` may be any part of `CENTRES`."""

    def __init__(self, centres: Floats = CENTRES, *, repetitions: tuple[int, ...] = REPETITIONS, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self._membrane, self._synapses = BasilarMembrane(centres), Synapses(len(centres))
        self._repetitions = np.array(repetitions)
        self._waits = rng.standard_exponential((len(repetitions), len(centres)), np.float32)
        self._last = np.full((len(repetitions), len(centres), max(repetitions)), -SAMPLE_RATE)
        self._seed = rng.integers(2**63, size=1)
        self._now = 0

    def spikes(self, pressure: Floats) -> Ints:
        """Spikes `(time, fibres)`, summed over the repetitions, for the next float32 samples, in pascals."""
        spikes = np.empty((len(pressure), self._waits.shape[1]), np.uint8)
        for start in range(0, len(pressure), BLOCK):
            releases = self._synapses(self._membrane(pressure[start : start + BLOCK]))
            spikes[start : start + BLOCK] = _fire(
                releases, self._repetitions, self._now, self._waits, self._last, self._seed, _DELAYS
            )
            self._now += len(releases)
        return spikes
