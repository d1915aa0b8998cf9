"""The cache, and the augmentation that feeds it."""

import numpy as np
import pytest
import soundfile
from scipy import signal

from support.corpora import RATE, note, rest, write_tones
from timbrel.features.pitch import yin
from timbrel_training.augmentation import Augmenter, add_noise, convolve, rms
from timbrel_training.corpora.tones import read_tones
from timbrel_training.extraction import map_cached, tone_features


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TIMBREL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_work_is_done_once_and_a_damaged_entry_again(cache):
    done = []

    def square(number):
        done.append(number)
        return {"square": np.array(number**2)}

    def squares(numbers, key="a"):
        return [int(result["square"]) for result in map_cached(square, numbers, key=[key], title="Squaring")]

    assert squares([3]) == [9]
    [entry] = cache.rglob("*.npz")
    assert squares([2, 3]) == [4, 9] and done == [3, 2]
    entry.write_bytes(entry.read_bytes()[:40])
    assert squares([2, 3]) == [4, 9] and squares([2], key="b") == [4] and done == [3, 2, 3, 2]


def test_a_changed_file_is_read_again_and_lead_in_does_not_count(tmp_path):
    tones = read_tones(write_tones(tmp_path / "tones", 1))
    pipe, pluck = tone_features(tones, ["envelope"])["envelope"]
    assert np.abs(pipe - pluck).max() > 0.5
    soundfile.write(tones[0].path, np.concatenate((rest(0.4), note("pluck", 180))), RATE)
    assert np.abs(tone_features(tones, ["envelope"])["envelope"][0] - pluck).mean() < 0.02


def test_convolution_equaliser_and_noise():
    rng = np.random.default_rng(0)
    samples, response = rng.normal(size=(2, 5000)).astype(np.float32)
    np.testing.assert_allclose(convolve(samples, response), signal.convolve(samples, response)[:5000], atol=1e-3)
    gains = np.linspace(2, 0.1, 1025)
    impulse = convolve(signal.unit_impulse(2048).astype(np.float32), np.ones(1, np.float32), gains)
    np.testing.assert_allclose(np.abs(np.fft.rfft(impulse)), gains, atol=1e-3)
    assert rms(add_noise(samples, response[:1000], 20, start=10) - samples) == pytest.approx(
        rms(samples) / 10, rel=1e-3
    )


@pytest.mark.parametrize("seed", range(6))
def test_an_augmented_note_moves_as_its_stretch_says(seed):
    clean = np.concatenate((rest(0.5), note("pipe", 300, 1.0)))
    version, stretch = Augmenter(lowest_snr=40)(clean, RATE, np.random.default_rng(seed))
    assert version.dtype == np.float32 and len(version) == pytest.approx(len(clean) * stretch, abs=2)
    assert (np.abs(version) > 0.1 * np.abs(version).max()).argmax() / RATE == pytest.approx(0.5 * stretch, abs=0.02)
    assert yin(version[None, RATE : RATE + 2048], RATE)[0][0] == pytest.approx(300 / stretch, rel=0.01)
