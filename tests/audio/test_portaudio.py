"""The true path: PulseAudio, ALSA, PortAudio, the ring, and the command."""

import json
import signal
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

from support.command import TIMBREL, assert_refused, json_lines
from support.pulse import pulse_microphone
from support.toy_models import tones, wav_bytes
from timbrel.formats.spans import read_spans

pytestmark = pytest.mark.needs("pulseaudio", "pactl", "paplay")
PHONES = ["M", "AA", "S", "UW"]


@pytest.fixture
def pulse():
    with pulse_microphone() as server:
        yield server


@contextmanager
def listening(pulse, *arguments):
    command = [TIMBREL, "listen", "--json", *map(str, arguments)]
    with subprocess.Popen(command, env=pulse.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert json.loads(process.stdout.readline())["label"] == "none"
            yield process
        finally:
            process.kill()


def play(pulse, listener, path, samples):
    """Play, and wait until the listener has heard the last phone end."""
    path.write_bytes(wav_bytes(samples, 44100))
    subprocess.run(["paplay", "-d", "mic", path], env=pulse.env, check=True)
    for label in (PHONES[-1], "none"):
        while json.loads(listener.stdout.readline())["label"] != label:
            pass


def test_a_channel_is_heard_with_its_times_and_ctrl_c_saves_it(pulse, tone_model, tmp_path):
    right = tones(*((phone, 0.4) for phone in PHONES), rate=44100)
    with listening(pulse, "--model", tone_model, "--channel", 2, "-o", tmp_path / "heard.txt") as listener:
        play(pulse, listener, tmp_path / "a.wav", np.stack([2 * tones(("IY", 1.6), rate=44100), right], axis=1))
        listener.send_signal(signal.SIGINT)
        assert listener.wait(30) == 0
    spans = [
        span for span in read_spans(tmp_path / "heard.txt") if span.label != "none" and span.end - span.start > 0.1
    ]
    assert [span.label for span in spans] == PHONES
    assert np.diff([span.start for span in spans]) == pytest.approx(0.4, abs=0.07)


def test_a_device_that_vanishes_is_reported_and_what_was_heard_is_kept(pulse, tone_model, tmp_path):
    with listening(pulse, "--model", tone_model, "-o", tmp_path / "heard.csv") as listener:
        play(pulse, listener, tmp_path / "a.wav", tones((PHONES[-1], 0.3), rate=44100))
        pulse.process.kill()
        assert listener.wait(30) == 1
        assert "unplugged" in listener.stderr.read().splitlines()[-1]
    assert PHONES[-1] in [span.label for span in read_spans(tmp_path / "heard.csv")]


def test_devices_are_listed_and_an_unknown_one_is_refused(pulse, timbrel_cli, tone_model):
    assert "pulse" in [device["name"] for device in json_lines(timbrel_cli("devices", "--json", env=pulse.env).stdout)]
    assert_refused(timbrel_cli("listen", "--model", tone_model, "--device", "kazoo", env=pulse.env), "'kazoo'")
