import numpy as np
import pytest

from timbrel import TimbrelError
from timbrel.audio.samples import Downmixer, to_mono

RNG = np.random.default_rng(0)
VOICE = np.concatenate([np.zeros(5000), 0.2 * RNG.standard_normal(60_000)]).astype(np.float32)
HISS = (1e-5 * RNG.standard_normal(len(VOICE))).astype(np.float32)
SETTLED = 5000 + 256


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (1, 0), (0, 1), (0, 0, 1, 0, 0, 0, 0, 0), (1, -1, 0, 1, -1, 0)])
def test_any_wiring_gives_the_clean_signal_for_any_chunking(gains):
    wired = np.outer(VOICE, gains).astype(np.float32)
    mono = to_mono(wired)
    assert mono[SETTLED:] == pytest.approx(VOICE[SETTLED:], abs=1e-6)
    mixer = Downmixer()
    parts = np.split(wired, np.sort(np.random.default_rng(1).integers(0, len(wired), 300)))
    assert np.array_equal(np.concatenate([mixer.feed(part) for part in parts]), mono)


def test_opposite_phase_is_found_under_hiss_and_an_offset():
    mono = to_mono(np.stack([VOICE + HISS + 0.3, HISS[::-1] - VOICE + 0.3], axis=1))
    assert abs(np.corrcoef(mono[20_000:], VOICE[20_000:])[0, 1]) > 0.999


def test_true_stereo_is_the_mean_and_a_quiet_channel_is_never_dropped():
    sound = VOICE[5000:]
    assert to_mono(np.stack([sound, sound[::-1]], axis=1)) == pytest.approx((sound + sound[::-1]) / 2, abs=1e-6)
    mixed = to_mono(np.stack([sound, 0.01 * sound[::-1]], axis=1))
    assert (mixed - sound)[256:] == pytest.approx(0.01 * sound[::-1][256:], abs=1e-6)


def test_a_channel_is_picked_counting_from_one():
    assert np.array_equal(to_mono(np.stack([HISS, VOICE], axis=1), 2), VOICE)
    for channel in (0, 3):
        with pytest.raises(TimbrelError, match=f"no channel {channel}"):
            to_mono(np.zeros((10, 2)), channel)


def test_integer_pcm_is_scaled():
    assert to_mono(np.array([-32768, 16384], np.int16)).tolist() == [-1, 0.5]
    assert to_mono(np.array([0, 128], np.uint8)).tolist() == [-1, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([0.0, np.nan], "NaN"),
        ([[np.inf, 0.0]], "NaN"),
        ([1e300], "infinite"),
        (np.zeros((2, 4800)), "shape"),
        (np.zeros((1, 1, 1)), "shape"),
        ([[0.0], [0.0, 0.0]], "shape"),
        (b"pcm", "numbers"),
        (None, "numbers"),
    ],
)
def test_what_is_not_audio_is_refused(samples, cause):
    with pytest.raises(TimbrelError, match=cause):
        to_mono(samples)
