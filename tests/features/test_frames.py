"""The second paper's groups against independent sums, and the framing that every group shares."""

import librosa.filters
import numpy as np
import pytest
from scipy import fft, linalg, signal

from support.corpora import RATE, rest, vowel
from timbrel import TimbrelError
from timbrel.features.extractor import Extractor, extract
from timbrel.features.framing import Framer
from timbrel.features.registry import group_class

POLES = np.poly([0.9 * np.exp(1j), 0.9 * np.exp(-1j), 0.8 * np.exp(0.3j), 0.8 * np.exp(-0.3j)]).real
FRAMES = signal.lfilter([0.01], POLES, np.random.default_rng(0).normal(size=(60, 1024))).astype(np.float32)


def values(name, frames=FRAMES):
    return group_class(name)(882).step(frames)


def mel_bands():
    emphasised = signal.lfilter([1, -0.97], [1], FRAMES.astype(float)) * signal.windows.hamming(1024)
    return np.abs(fft.rfft(emphasised)) ** 2 @ librosa.filters.mel(sr=44100, n_fft=1024, n_mels=40).T


def test_mfcc_matches_librosa_filters_and_scipy():
    expected = fft.dct(np.log(mel_bands()), norm="ortho")[:, :13] * np.r_[1, np.arange(1, 13) ** 0.6]
    np.testing.assert_allclose(values("mfcc13"), expected, atol=2e-3)


def test_gain_moves_only_c0():
    change = values("mfcc13", FRAMES * 10) - values("mfcc13")
    np.testing.assert_allclose(change, np.tile([np.log(100) * 40**0.5] + [0] * 12, (60, 1)), atol=2e-3)


def test_lpc_matches_scipy_and_recovers_the_process():
    for frame, found in zip(FRAMES * signal.windows.hamming(1024), values("lpc16"), strict=True):
        lags = np.correlate(frame, frame, "full")[1023:1040]
        np.testing.assert_allclose(found, -linalg.solve_toeplitz(lags[:-1], lags[1:]), atol=1e-4)
    np.testing.assert_allclose(values("lpc16").mean(axis=0), np.r_[POLES[1:], np.zeros(12)], atol=0.1)


def test_plp_is_the_cepstrum_of_the_model_spectrum():
    squared = librosa.mel_frequencies(42, fmax=22050)[1:-1] ** 2
    loudness = (mel_bands() * (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)) ** 0.33
    loudness[:, 0], loudness[:, -1] = loudness[:, 1], loudness[:, -2]
    for bands, found in zip(loudness, values("plp16"), strict=True):
        lags = fft.ifft(np.r_[bands, bands[-2:0:-1]]).real
        model = np.abs(fft.rfft(np.r_[1, -linalg.solve_toeplitz(lags[:16], lags[1:17])], 4096)) ** -2
        np.testing.assert_allclose(found, fft.irfft(np.log(model))[1:17] * np.arange(1, 17) ** 0.6, atol=1e-4)


@pytest.mark.parametrize("name", ["lpc16", "mfcc13", "plp16", "voice-mfcc"])
def test_silence_and_constants_are_finite(name):
    group = group_class(name)(320)
    found = group.step(np.outer([0, 1, 1e-30], np.ones(group.window)).astype(np.float32))
    assert found.shape == (3, group.width) and found.dtype == np.float32 and np.isfinite(found).all()


def test_voice_cepstra_ignore_level_and_offset():
    sung = vowel("aa", 150, 0.5, 16000)
    plain = extract(sung, 16000, ["voice-mfcc"])
    np.testing.assert_allclose(extract(sung * 1e-3, 16000, ["voice-mfcc"]), plain, atol=0.02)
    np.testing.assert_allclose(extract(sung + 0.3, 16000, ["voice-mfcc"])[2:-2, 2:], plain[2:-2, 2:], atol=0.02)


@pytest.mark.parametrize(("window", "hop", "first"), [(8, 4, [0, 0, 1, 2, 3, 4, 5, 6]), (2, 4, [2, 3])])
def test_a_frame_is_centred_on_its_step(window, hop, first):
    frames = Framer(window, hop).feed(np.arange(1, 41, dtype=np.float32))
    assert frames[0].tolist() == first
    assert frames[3].mean() == np.arange(13, 17).mean()


@pytest.mark.parametrize("chunk", [1, 160, 4096])
def test_any_chunks_give_the_rows_of_the_whole(chunk):
    groups = ["mfcc13", "plp16", "voice-mfcc", "lpc16"]
    quiet = np.random.default_rng(0).normal(0, 3e-5, RATE // 5)
    audio = np.concatenate((quiet, vowel("iy", 200, 0.21) * 2 + np.resize(quiet, 4630) * 100)).astype(np.float32)
    extractor = Extractor(groups, RATE, 0.02, context=2)
    rows = [extractor.feed(audio[start : start + chunk]) for start in range(0, len(audio), chunk)]
    whole = extract(audio, RATE, groups, context=2)
    assert len(whole) == 21
    np.testing.assert_allclose(np.concatenate([*rows, extractor.flush()]), whole, atol=1e-3)
    # Later audio changes no earlier row.
    np.testing.assert_allclose(extract(audio[: RATE // 5], RATE, groups, context=2)[:9], whole[:9], atol=1e-3)


def test_context_holds_the_rows_before():
    audio = np.concatenate((vowel("aa", 150, 0.1), rest(0.1)))
    plain, stacked = (extract(audio, RATE, ["mfcc13"], context=context) for context in (0, 2))
    np.testing.assert_array_equal(stacked[2:], np.hstack((plain[:-2], plain[1:-1], plain[2:])))


def test_an_unknown_group_is_named():
    with pytest.raises(TimbrelError, match="unknown feature group 'chroma'"):
        group_class("chroma")
