"""The first paper's groups against independent sums, the partials against known strings, and the onsets."""

import tracemalloc

import librosa.filters
import numpy as np
import pytest
from scipy import fft, linalg, signal

from support.corpora import note, rest
from timbrel.features.onsets import AGES, HOP, OnsetFramer, pad_tones
from timbrel.features.pitch import yin
from timbrel.features.registry import group_class

RATE = 44100
TIME = np.arange(52920) / RATE
TONE = note("pluck", 220, 1.2, RATE) + np.random.default_rng(0).normal(0, 1e-3, 52920).astype(np.float32)
WIDTHS = {"envelope": 132, "periodogram": 70, "lpc-envelope": 125, "tone-mfcc": 80}


def values(name, tone=TONE):
    return group_class(name)(HOP).step(pad_tones([tone]))[0]


def windows(tone):
    scaled = np.pad(tone / np.abs(tone).max(), (0, 53248 - len(tone))).astype(float)
    return np.lib.stride_tricks.sliding_window_view(scaled, 4096)[::2048] * signal.windows.hamming(4096)


def medians(rows):
    return np.median(np.reshape(rows, (5, 5, -1)), axis=1)


def test_the_paper_has_407_values():
    assert {name: len(values(name)) for name in WIDTHS} == WIDTHS


def test_envelope():
    expected = [np.abs(TONE[start : start + 400]).max() for start in range(0, 52800, 400)]
    np.testing.assert_allclose(values("envelope"), expected / np.abs(TONE).max(), rtol=1e-5)


@pytest.mark.parametrize("length", [52920, 9000])
def test_mfcc_matches_librosa_filters_and_scipy(length):
    bands = np.abs(fft.rfft(windows(TONE[:length]))) ** 2 @ librosa.filters.mel(sr=RATE, n_fft=4096, n_mels=40).T
    expected = medians(fft.dct(np.log(bands + 1e-6), norm="ortho")[:, :16])
    np.testing.assert_allclose(values("tone-mfcc", TONE[:length]), expected.ravel(), atol=2e-3)


def test_lpc_envelope_matches_scipy():
    responses = []
    for window in windows(TONE):
        lags = signal.correlate(window, window)[4095 : 4095 + 47]
        poles = np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])]
        responses.append(20 * np.log10(np.abs(signal.freqz(1, poles, 512)[1])))
    expected = medians(responses)[:, :500].reshape(5, 25, 20).max(axis=2)
    np.testing.assert_allclose(values("lpc-envelope"), expected.ravel(), atol=0.01)


@pytest.mark.parametrize("hertz", [82.4, 440, 2093])
def test_periodogram_gives_each_harmonic_its_power_at_any_pitch(hertz):
    gains = np.array([1, 0.5, 0.7, 0.1, 0.25])
    tone = gains @ np.sin(2 * np.pi * hertz * np.outer(np.arange(1, 6), TIME))
    power = values("periodogram", tone).reshape(5, 14)
    np.testing.assert_allclose(10 * np.log10(power[:, :5] / power[:, :1] / gains**2), 0, atol=1.8)
    assert (power[:, 5:] < 1e-3 * power[:, :1]).all()
    assert not power[:, np.arange(1, 15) * hertz > RATE / 2].any()


def test_yin_finds_pitches_and_knows_noise():
    pitches = np.array([41.2, 110, 523.3, 1760])
    frames = [note("pipe", hertz, 0.2, RATE)[1000:5096] for hertz in pitches]
    found, aperiodicity = yin(np.array([*frames, np.random.default_rng(0).normal(size=4096)], np.float32), RATE)
    np.testing.assert_allclose(found[:4], pitches, rtol=3e-3)
    assert aperiodicity[:4].max() < 0.05 and aperiodicity[4] > 0.7


@pytest.mark.parametrize("length", [7900, 52920])
@pytest.mark.parametrize(("hertz", "stiffness"), [(65.4, 1.2e-4), (261.6, 3e-4), (330, 2e-5), (880, 2e-3)])
def test_partials_measure_a_stiff_string(hertz, stiffness, length):
    numbers = np.arange(1, 20)
    partials = numbers * hertz * np.sqrt(1 + stiffness * numbers**2)
    tone = (partials < 20000) / numbers**1.5 @ np.sin(2 * np.pi * np.outer(partials, TIME)) * np.exp(-2 * TIME)
    octave, found = values("partials", tone[:length])[:2]
    assert octave == pytest.approx(np.log2(hertz / 261.6), abs=0.005)
    assert 10**found - 1e-5 == pytest.approx(stiffness, rel=0.1)


@pytest.mark.parametrize("name", [*WIDTHS, "log-periodogram", "partials"])
def test_level_is_no_cue_and_odd_tones_are_finite(name):
    np.testing.assert_allclose(values(name, TONE / 1024), values(name), rtol=1e-3, atol=1e-3)
    noise = np.random.default_rng(1).normal(size=20000)
    for odd in (np.zeros(10), np.ones(1), np.ones(52920), noise, np.sin(np.arange(9000) * 3.0), noise[:300] * 1e18):
        assert np.isfinite(values(name, odd)).all()


def test_each_note_is_shown_early_and_again_from_its_onset():
    first, second = note("pluck", 220, 0.5, RATE), note("pipe", 311, 2, RATE)
    audio = np.concatenate((rest(0.307, RATE), first, second, rest(0.5, RATE)))
    silent, showings = OnsetFramer().feed(audio)
    assert all(silent[:14]) and not any(silent[16:135]) and all(silent[-20:])
    starts = [(shown.row + 1 - shown.age, shown.struck) for shown in showings if shown.age == AGES[0]]
    assert starts == [(15, True), (40, True), (100, False)]
    assert [shown.age for shown in showings[2:6]] == list(AGES)
    assert abs(len(showings[0].samples) - (24 * HOP - round(0.307 * RATE))) < 100

    framer = OnsetFramer()
    chunked = [shown for start in range(0, len(audio), 331) for shown in framer.feed(audio[start : start + 331])[1]]
    assert [shown[:3] for shown in chunked] == [shown[:3] for shown in showings]
    assert all(np.array_equal(one.samples, other.samples) for one, other in zip(chunked, showings, strict=True))
    assert [shown[:3] for shown in OnsetFramer().feed(audio / 256)[1]] == [shown[:3] for shown in showings]


def test_partials_take_any_sound():
    rng = np.random.default_rng(0)
    for _ in range(200):
        time = TIME[: int(2 ** rng.uniform(4, 15.6))]
        hertz = 2 ** rng.uniform(3, 14.4, rng.integers(1, 4))
        tone = np.sin(2 * np.pi * np.outer(hertz, time)).sum(axis=0).clip(-rng.uniform(0, 3), 3)
        assert np.isfinite(values("partials", tone + rng.normal(0, 10 ** rng.uniform(-8, 0), len(time)))).all()


def test_unbroken_playing_does_not_fill_the_memory():
    framer, chunk = OnsetFramer(), np.random.default_rng(0).normal(0, 0.1, 882).astype(np.float32)
    tracemalloc.start()
    for _ in range(1500):
        framer.feed(chunk)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1500 * chunk.nbytes / 4
