"""The numbers behind the second paper's Figure 1: how the detailed model answers a tone, and a vowel."""

from typing import Any

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.ear.cochlea import SAMPLE_RATE
from timbrel.features.ear.detailed import REPETITIONS, DetailedEar, pascals

LEVELS = tuple(range(0, 100, 10))
FORMANTS = ((730, 90), (1090, 110), (2440, 170))  # of /a/, with their bandwidths
PITCH = 120
SETTLE_SECONDS, SHOWN_SECONDS = 0.06, 0.04


def _sound(frequencies: Floats, amplitudes: Floats, seconds: float, decibels: float) -> Floats:
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    wave = (np.exp(2j * np.pi * np.outer(times, frequencies)) @ amplitudes).imag
    return (wave * pascals(decibels) / wave.std()).astype(np.float32)


def ear_response(seed: int) -> dict[str, Any]:
    tones = (_sound(np.array([1000.0]), np.ones(1), 0.2, level) for level in LEVELS)
    rates = [DetailedEar(seed=seed).spikes(tone).mean(axis=0) * SAMPLE_RATE / sum(REPETITIONS) for tone in tones]
    harmonics = np.arange(PITCH, 5000.0, PITCH)
    tract = np.prod([f**2 / (f**2 - harmonics**2 + 1j * harmonics * width) for f, width in FORMANTS], axis=0)
    vowel = _sound(harmonics, tract / harmonics, SETTLE_SECONDS + SHOWN_SECONDS, 62.5)
    spikes = DetailedEar(repetitions=(1, 1, 1), seed=seed).spikes(vowel)
    samples, fibres = spikes[round(SETTLE_SECONDS * SAMPLE_RATE) :].nonzero()
    return {
        "levels": LEVELS,
        "tone_rates": np.round(rates, 1),
        "vowel_ms": np.round(1000 * samples / SAMPLE_RATE, 2),
        "vowel_fibres": fibres,
    }
