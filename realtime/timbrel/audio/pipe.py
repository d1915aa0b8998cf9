"""Sound from a pipe, passed on as soon as it arrives: WAV, or raw PCM."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase

from timbrel.arrays import Floats
from timbrel.audio.pcm import SAMPLE_BYTES, PcmDecoder
from timbrel.audio.samples import MAX_CHANNELS, Downmixer, check_channel, check_sample_rate
from timbrel.audio.source import Source
from timbrel.errors import TimbrelError

READ_BYTES = 1 << 18
WAV_ENCODINGS = {(1, 8): "u8", (1, 16): "s16le", (1, 24): "s24le", (1, 32): "s32le", (3, 32): "f32le", (3, 64): "f64le"}
WAV_EXTENSIBLE = 0xFFFE
# A program that writes to a pipe cannot know the length, and puts 0 or a number near 2 or 4 GiB there.
OPEN_ENDED_FROM = 0x7FFF0000


@dataclass(frozen=True)
class PcmFormat:
    sample_rate: int
    encoding: str = "s16le"
    channels: int = 1


class PipeSource(Source):
    """WAV, known by its header, or else raw PCM in the format `raw`."""

    live = True

    def __init__(
        self,
        pipe: BufferedIOBase,
        *,
        raw: PcmFormat | None = None,
        channel: int | None = None,
        name: str = "standard input",
    ) -> None:
        self.name, self._pipe, self._channel = name, pipe, channel
        self._remaining: int | None = None
        self._first = pipe.read(12)
        if not self._first:
            raise TimbrelError(f"{name} is empty")
        if self._first[:4] in (b"RIFF", b"RF64") and self._first[8:] == b"WAVE":
            self._first, raw = b"", self._read_wav_header()
        elif raw is None:
            raise TimbrelError(f"{name} is not WAV; for raw PCM, give its sample rate with --rate")
        self.sample_rate = check_sample_rate(raw.sample_rate)
        check_channel(channel, raw.channels, name=name)
        self._decoder = PcmDecoder(raw.encoding, raw.channels)

    def __iter__(self) -> Iterator[Floats]:
        mixer = Downmixer(self._channel)
        heard = False
        data = self._first or self._read_some()
        while data:
            heard = True
            yield mixer.feed(self._decoder.feed(data))
            data = self._read_some()
        if not heard:
            raise TimbrelError(f"{self.name} holds no sound after its header")

    def close(self) -> None:
        self._pipe.close()

    def _read_some(self) -> bytes:
        if self._remaining is None:
            return self._pipe.read1(READ_BYTES)
        data = self._pipe.read1(min(READ_BYTES, self._remaining))
        self._remaining -= len(data)
        return data

    def _read_wav_header(self) -> PcmFormat:
        description = b""
        while len(header := self._pipe.read(8)) == 8:
            kind, size = struct.unpack("<4sI", header)
            if kind == b"data" and len(description) >= 16:
                self._remaining = size if 0 < size < OPEN_ENDED_FROM else None
                return self._wav_format(description)
            size += size % 2
            while size and (part := self._pipe.read(min(size, READ_BYTES))):
                size -= len(part)
                if kind == b"fmt ":
                    description = part
        raise TimbrelError(f"{self.name} is cut off inside its WAV header")

    def _wav_format(self, description: bytes) -> PcmFormat:
        codec, channels, sample_rate, _, _, bits = struct.unpack_from("<HHIIHH", description)
        if codec == WAV_EXTENSIBLE:
            codec = int.from_bytes(description[24:26], "little")
        if (codec, bits) not in WAV_ENCODINGS or not 1 <= channels <= MAX_CHANNELS:
            raise TimbrelError(f"{self.name} is a kind of WAV that a pipe cannot carry; use {', '.join(SAMPLE_BYTES)}")
        return PcmFormat(sample_rate, WAV_ENCODINGS[codec, bits], channels)
