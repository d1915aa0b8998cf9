import numpy as np
import pytest

from timbrel.features.ear import cochlea, detailed, seneff
from timbrel.features.ear.filters import Butterworth, Gammatone
from timbrel.features.ear.groups import synchrony
from timbrel.features.extractor import Extractor, extract
from timbrel.features.registry import group_class

RATE = 44100


def sine(hertz, seconds, rate=RATE, peak=1.0):
    return (peak * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def tone(hertz, decibels, seconds=0.25):
    return sine(hertz, seconds, peak=2**0.5 * detailed.pascals(decibels))


def releases(hertz, decibels):
    """By kind of fibre, at the place that is tuned to the tone."""
    return cochlea.Synapses(1)(cochlea.BasilarMembrane(np.array([float(hertz)]))(tone(hertz, decibels)))[:, :, 0]


def vector_strength(rates, hertz, rate=RATE):
    return abs(rates @ np.exp(2j * np.pi * hertz * np.arange(len(rates)) / rate)) / rates.sum()


@pytest.mark.parametrize("hertz", [20.0, 1000.0, 15000.0])
def test_filters_match_scipy_in_double_precision(hertz):
    from scipy.signal import butter, freqz, lfilter

    noise = np.random.default_rng(0).normal(size=8000).astype(np.float32)
    low = Butterworth(np.array([hertz]), 1, RATE)(noise[:, None].copy())[:, 0]
    assert low == pytest.approx(lfilter(*butter(2, hertz, fs=RATE), noise), abs=1e-4)
    radius, cosine = np.exp(-2 * np.pi * 30 / RATE), np.cos(2 * np.pi * hertz / RATE)
    section = [1, -radius * cosine], [1, -2 * radius * cosine, radius**2]
    band = Gammatone(np.array([hertz]), np.array([30.0]), 1, RATE)(noise[:, None].copy())[:, 0]
    assert band == pytest.approx(lfilter(*section, noise) / abs(freqz(*section, [hertz], fs=RATE)[1]), abs=1e-4)


@pytest.mark.parametrize(("peak", "settled"), [(0, 7.19), (0.01, 32), (0.1, 76), (1, 86)])
def test_seneff_hair_cells_saturate_and_adapt(peak, settled):
    rates = seneff.HairCells(1)(sine(1000, 0.5, 16000, peak)[:, None])[:, 0]
    assert rates[-1600:].mean() == pytest.approx(settled, rel=0.02)
    assert rates[:160].mean() / settled == pytest.approx(2.8 if peak else 1, rel=0.05)


def test_seneff_is_tuned_and_locks_only_to_low_tones():
    strengths = []
    for channel in (10, 35):
        hertz = seneff.CENTRES[channel]
        rates = seneff.SeneffEar().rates(sine(hertz, 0.3, 16000, 0.02))[2400:]
        assert rates.mean(axis=0).argmax() == channel
        strengths.append(vector_strength(rates[:, channel], hertz, 16000))
    assert strengths[0] > 0.6 > 0.3 > strengths[1]


def test_the_membrane_is_linear_when_quiet_and_compresses_when_loud():
    def level(decibels):
        return 20 * np.log10(cochlea.BasilarMembrane(np.array([1000.0]))(tone(1000, decibels))[-4410:].std())

    assert (level(30) - level(10)) / 20 == pytest.approx(1, abs=0.02)
    assert (level(70) - level(50)) / 20 == pytest.approx(0.25, abs=0.1)


@pytest.mark.parametrize(
    ("decibels", "rates"), [(-100, (30, 4, 0)), (30, (167, 169, 23)), (40, (267, 296, 154)), (62.5, (280, 313, 189))]
)
def test_each_kind_of_fibre_has_its_threshold_and_saturates(decibels, rates):
    assert releases(1000, decibels)[-4410:].mean(axis=0) == pytest.approx(rates, rel=0.05, abs=0.3)


def test_the_synapse_adapts_and_locks_only_to_low_tones():
    low, high = releases(1000, 62.5)[:, 0], releases(4000, 62.5)[:, 0]
    assert low[:441].mean() > 3 * low[-4410:].mean()
    assert vector_strength(low[-4410:], 1000) == pytest.approx(0.76, abs=0.05)
    assert vector_strength(high[-4410:], 4000) < 0.15


def test_a_quiet_tone_excites_its_own_place_and_a_loud_one_spreads():
    quiet, loud = (detailed.DetailedEar().spikes(tone(1000, level, 0.1)).sum(axis=0) for level in (30, 80))
    assert len(quiet) == 251
    assert detailed.CENTRES[quiet.argmax()] == pytest.approx(1000, rel=0.06)
    assert (loud > quiet.max() / 2).sum() > 3 * (quiet > quiet.max() / 2).sum()


def test_spikes_are_refractory_and_spontaneous_at_the_right_rate():
    centres = np.full(32, 1000.0)
    spikes = detailed.DetailedEar(centres, repetitions=(1, 0, 0)).spikes(tone(1000, 70))
    assert min(np.diff(np.flatnonzero(fibre)).min() for fibre in spikes.T) >= 0.75e-3 * RATE
    resting = detailed.DetailedEar(centres, repetitions=(50, 0, 0)).spikes(np.zeros(RATE // 2, np.float32))
    # Each spike is followed by 0.75 ms + 0.55 * 0.8 ms, on average, in which no release counts.
    assert resting.mean() * RATE / 50 == pytest.approx(1 / (1 / 30.19 + 1.19e-3), rel=0.025)


def test_synchrony_of_a_constant_rate():
    values = synchrony(np.full((3, 400), 100, np.float32), 300, np.array([9, 20, 30]), 60.0)
    assert values == pytest.approx([4 * np.arctan((200 - 60) / (400 * (1 - 0.99**20)))], rel=1e-4)


@pytest.fixture(scope="module")
def vowel():
    return sum(sine(200 * harmonic, 0.4, peak=0.1 / harmonic) for harmonic in range(1, 12))


@pytest.mark.parametrize("ear", ["seneff", "detailed"])
def test_groups_stream_repeat_and_agree_with_their_parts(ear, vowel):
    whole = extract(vowel, RATE, [ear])
    assert whole.shape == (20, group_class(ear).width)
    stream = Extractor([ear], RATE, 0.02)
    pieces = [stream.feed(piece) for piece in np.split(vowel, [1, 700, 3000, 3001, 12000])]
    assert np.concatenate([*pieces, stream.flush()]) == pytest.approx(whole, rel=1e-5, abs=1e-5)
    assert extract(vowel, RATE, [f"{ear}-mr", f"{ear}-alsd"]) == pytest.approx(whole, rel=1e-5, abs=1e-5)
    assert np.isfinite(extract(np.zeros(RATE // 4), RATE, [ear])).all()


def test_the_seed_picks_the_spikes(vowel):
    assert not np.array_equal(*(extract(vowel[:4410], RATE, ["detailed-mr"], seed=seed) for seed in (0, 1)))


def test_level_does_not_matter(vowel):
    assert extract(vowel / 30, RATE, ["seneff"])[12:] == pytest.approx(
        extract(vowel, RATE, ["seneff"])[12:], rel=0.01, abs=0.01
    )
