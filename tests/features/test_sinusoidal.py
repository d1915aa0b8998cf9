import numpy as np
import pytest

from timbrel.features.sinusoidal import SAMPLE_RATE, keep_harmonics


def decibels(voice, heard):
    return 10 * np.log10(np.sum(voice**2) / np.sum((heard - voice) ** 2))


@pytest.mark.parametrize("seconds", [0.3, 3.5])
def test_a_voice_with_vibrato_comes_out_of_noise(seconds):
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    phase = 2 * np.pi * np.cumsum(330 + 3 * np.sin(2 * np.pi * 5 * times)) / SAMPLE_RATE
    voice = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9))
    noisy = voice + np.random.default_rng(0).normal(0, voice.std(), len(voice))
    assert decibels(voice, keep_harmonics(voice)) > 15
    assert decibels(voice, keep_harmonics(noisy)) > decibels(voice, noisy) + 6


@pytest.mark.parametrize("length", [0, 1, 5000])
def test_silence_of_any_length_stays_silent(length):
    assert keep_harmonics(np.zeros(length)).tolist() == [0] * length
