"""A microphone or other input device."""

import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.devices import find_device, portaudio
from timbrel.audio.ring import RingBuffer
from timbrel.audio.samples import MAX_CHANNELS, Downmixer, check_channel, check_sample_rate
from timbrel.audio.source import Source
from timbrel.errors import TimbrelError

BLOCK_SECONDS = 0.02
RING_SECONDS = 4
COMMON_RATES = (48_000, 44_100, 16_000)
# An unplugged device may give no error, and just go quiet. A sound server may be slow to wake.
START_TIMEOUT, QUIET_TIMEOUT, CLOSE_TIMEOUT = 5.0, 1.2, 0.3
# Sound servers claim this many channels or more, and fill them all from the one or two that exist.
VIRTUAL_CHANNELS = 32


class MicrophoneSource(Source):
    """Times count from the first block heard. `sample_rate` is a wish: a device that refuses it runs at its own."""

    live = True

    def __init__(
        self, device: str | int | None = None, *, channel: int | None = None, sample_rate: int | None = None
    ) -> None:
        self.device = find_device(device)
        self.name = self.device.name
        check_channel(channel, min(self.device.channels, MAX_CHANNELS), name=f"the device {self.name!r}")
        self._channel = channel
        self._arrived = threading.Event()
        self._next_time: float | None = None
        self._dropped = 0  # frames that the device lost, counted by the callback alone
        self._stream = self._open(None if sample_rate is None else check_sample_rate(sample_rate))

    def __iter__(self) -> Iterator[Floats]:
        try:
            self._stream.start()
        except portaudio().PortAudioError as error:
            raise TimbrelError(f"cannot start the device {self.name!r}: {error}") from error
        mixer = Downmixer(self._channel)
        timeout, overwritten = START_TIMEOUT, 0
        while self._wait(timeout):
            self._arrived.clear()
            timeout = QUIET_TIMEOUT
            missed, block = self._ring.read()
            overwritten += missed
            self.lost_seconds = (overwritten + self._dropped) / self.sample_rate
            for done in range(0, missed, self.sample_rate):
                yield np.zeros(min(self.sample_rate, missed - done), np.float32)
            if len(block):
                yield mixer.feed(block)
        raise TimbrelError(f"the device {self.name!r} has stopped sending sound; was it unplugged?")

    def close(self) -> None:
        # PortAudio may wait for ever on a device that is gone.
        closer = threading.Thread(target=self._stream.close, daemon=True)
        closer.start()
        closer.join(CLOSE_TIMEOUT)

    def _wait(self, timeout: float) -> bool:
        # In short steps, so that neither a suspended process nor Ctrl-C on Windows is mistaken or missed.
        return any(self._arrived.wait(0.1) for _ in range(round(timeout / 0.1)))

    def _open(self, wished_rate: int | None) -> Any:
        sounddevice = portaudio()
        offered, least = self.device.channels, self._channel or 1
        channels = offered if offered < VIRTUAL_CHANNELS else max(2, least)
        refusals = []
        for count in dict.fromkeys((channels, least)):
            for rate in dict.fromkeys((wished_rate or self.device.sample_rate, self.device.sample_rate, *COMMON_RATES)):
                try:
                    stream = sounddevice.InputStream(
                        device=self.device.index,
                        samplerate=rate,
                        channels=count,
                        dtype="float32",
                        blocksize=round(BLOCK_SECONDS * rate),
                        latency="low",
                        callback=self._receive,
                    )
                except sounddevice.PortAudioError as error:
                    refusals.append(error)
                    continue
                self.sample_rate = rate
                self._ring = RingBuffer(RING_SECONDS * rate, count)
                return stream
        raise TimbrelError(f"cannot open the device {self.name!r}: {refusals[0]}")

    def _receive(self, block: Floats, frames: int, timing: Any, status: Any) -> None:
        """PortAudio's callback: it only copies. An overflow comes with no count, so the clock gives its length."""
        now = timing.inputBufferAdcTime or time.monotonic()  # some sound systems keep no clock
        if status.input_overflow and self._next_time is not None:
            gap = max(0, round((now - self._next_time) * self.sample_rate))
            self._ring.write_silence(gap)
            self._dropped += gap
        self._next_time = now + frames / self.sample_rate
        self._ring.write(block)
        self._arrived.set()
