import numpy as np
import pytest
import soxr

from timbrel import TimbrelError
from timbrel.audio.resample import Resampler, resample

PAIRS = [(48000, 16000), (44100, 16000), (8000, 16000), (192000, 16000), (48000, 44100), (44101, 16000), (16000, 16000)]


def sine(hertz, rate, seconds=0.5):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate).astype(np.float32)


@pytest.mark.parametrize(("from_rate", "to_rate"), PAIRS)
def test_any_chunking_gives_the_very_same_samples(from_rate, to_rate):
    rng = np.random.default_rng(from_rate)
    noise = rng.standard_normal(from_rate // 3).astype(np.float32)
    whole = resample(noise, from_rate, to_rate)
    assert len(whole) == -(-len(noise) * to_rate // from_rate)
    resampler = Resampler(from_rate, to_rate)  # reused, since a flush starts it afresh
    for cuts in (np.arange(700), np.sort(rng.integers(0, len(noise), 200))):
        parts = [*map(resampler.feed, np.split(noise, cuts)), resampler.flush()]
        assert np.array_equal(np.concatenate(parts), whole)


@pytest.mark.parametrize(("from_rate", "to_rate"), PAIRS)
def test_it_agrees_with_soxr_in_time_and_level(from_rate, to_rate):
    chord = sine(440, from_rate) + sine(0.42 * min(from_rate, to_rate), from_rate)
    ours, theirs = resample(chord, from_rate, to_rate), soxr.resample(chord, from_rate, to_rate, "VHQ")
    assert np.abs(ours[: len(theirs)] - theirs)[300:-300].max() < 2e-3


@pytest.mark.parametrize("hertz", [8500, 12000, 20000])
def test_what_lies_above_the_new_band_does_not_fold_into_it(hertz):
    assert np.abs(resample(sine(hertz, 44100), 44100, 16000)[300:-300]).max() < 10 ** (-75 / 20)


def test_it_holds_back_under_3_ms():
    assert len(Resampler(44100, 16000).feed(np.zeros(882, np.float32))) > 320 - 48


@pytest.mark.parametrize("rate", [0, -1, 44100.5, 10**9, 10**400, float("nan"), "48000", None])
def test_a_wild_rate_is_refused(rate):
    with pytest.raises(TimbrelError, match="sample rate"):
        Resampler(rate, 16000)
