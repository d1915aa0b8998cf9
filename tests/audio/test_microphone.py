"""The faults that a real device will not produce on demand, through a stand-in for sounddevice."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from timbrel import TimbrelError
from timbrel.audio import microphone
from timbrel.audio.devices import find_device
from timbrel.audio.microphone import RING_SECONDS, MicrophoneSource

RATE = 44100


class PortAudioError(Exception):
    pass


class FakeStream:
    def __init__(self, samplerate, channels, callback, **_):
        if samplerate != RATE:
            raise PortAudioError("Invalid sample rate")
        self.channels, self.callback, self.time = channels, callback, 100.0

    def start(self):
        pass

    close = start

    def deliver(self, seconds, value, *, after_losing=0.0):
        """Channel n holds `value` times n."""
        block = np.tile(value * np.arange(1, self.channels + 1, dtype=np.float32), (round(seconds * RATE), 1))
        self.time += after_losing
        status = SimpleNamespace(input_overflow=bool(after_losing))
        self.callback(block, len(block), SimpleNamespace(inputBufferAdcTime=self.time), status)
        self.time += seconds
        block[:] = np.nan  # PortAudio reuses its buffer


@pytest.fixture(autouse=True)
def sounddevice(monkeypatch):
    names = [("Speakers", 0, 0), ("USB Mic", 1, 0), ("USB Mixer", 8, 0), ("USB Mixer", 8, 1)]
    devices = [
        {"name": name, "max_input_channels": channels, "hostapi": host, "default_samplerate": 96000.0}
        for name, channels, host in names
    ]
    fake = SimpleNamespace(
        PortAudioError=PortAudioError,
        query_devices=lambda: devices,
        query_hostapis=lambda: [{"name": "MME"}, {"name": "WASAPI"}],
        default=SimpleNamespace(device=(1, 0)),
    )
    fake.InputStream = lambda **options: fake.__dict__.setdefault("stream", FakeStream(**options))
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    monkeypatch.setattr(microphone, "QUIET_TIMEOUT", 0.1)
    return fake


def until_unplugged(source):
    blocks = []
    with pytest.raises(TimbrelError, match="unplugged"):
        blocks.extend(source)
    return np.concatenate(blocks)


def test_a_refused_rate_gives_way_to_one_that_works_and_a_channel_is_picked(sounddevice):
    with MicrophoneSource("mixer", channel=3, sample_rate=16000) as source:
        sounddevice.stream.deliver(0.1, 0.125)
        assert source.sample_rate == RATE
        assert until_unplugged(source).tolist() == [0.375] * 4410


def test_times_stay_right_after_the_device_overflows(sounddevice):
    with MicrophoneSource() as source:
        sounddevice.stream.deliver(0.5, 0.25)
        sounddevice.stream.deliver(0.5, 0.5, after_losing=2)
        samples = until_unplugged(source)
    assert source.lost_seconds == pytest.approx(2)
    assert np.flatnonzero(samples == 0.5)[0] == 2.5 * RATE


def test_times_stay_right_after_the_consumer_stalls(sounddevice):
    with MicrophoneSource() as source:
        for second in range(10):
            sounddevice.stream.deliver(1, second / 16)
        samples = until_unplugged(source)
    assert source.lost_seconds == 10 - RING_SECONDS
    assert samples[::RATE].tolist() == [second / 16 * (second >= 10 - RING_SECONDS) for second in range(10)]


def test_devices_are_found_by_number_or_name():
    assert [find_device(wanted).index for wanted in (None, "3", "usb mic", "MIXER")] == [1, 3, 1, 2]
    for wanted, cause in (("usb", "several"), ("0", "no input device"), ("kazoo", "no input device")):
        with pytest.raises(TimbrelError, match=cause):
            find_device(wanted)
    with pytest.raises(TimbrelError, match="no channel 2"):
        MicrophoneSource(channel=2)
