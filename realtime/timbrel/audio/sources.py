"""From what the user named to a source of sound."""

import sys
from io import BufferedReader
from pathlib import Path
from typing import cast

from timbrel.audio.file import FileSource
from timbrel.audio.pipe import PcmFormat, PipeSource
from timbrel.audio.source import Source
from timbrel.errors import TimbrelError
from timbrel.files import StrPath

# MP3, FLAC, Ogg and Matroska, which can be decoded as they arrive.
COMPRESSED_SIGNATURES = (b"ID3", b"\xff\xfb", b"fLaC", b"OggS", b"\x1aE\xdf\xa3")


def open_source(
    audio: StrPath | None = None,
    *,
    device: str | int | None = None,
    channel: int | None = None,
    rate: int | None = None,
    encoding: str = "s16le",
    channels: int = 1,
    realtime: bool = False,
) -> Source:
    """The microphone for None, standard input for "-", else a file.

    `channel` counts from 1. `rate`, `encoding` and `channels` describe raw PCM. With `realtime`, a file or pipe
    arrives at the pace of its sound.
    """
    if audio is None:
        from timbrel.audio.microphone import MicrophoneSource

        return MicrophoneSource(device, channel=channel, sample_rate=rate)
    if device is not None:
        raise TimbrelError(f"--device picks a microphone, so it cannot go with {audio}")
    raw = None if rate is None else PcmFormat(rate, encoding, channels)
    source = _open_stdin(raw, channel) if audio == "-" else _open_path(Path(audio), raw, channel)
    if realtime:
        from timbrel.audio.paced import PacedSource

        return PacedSource(source)
    return source


def _open_stdin(raw: PcmFormat | None, channel: int | None) -> Source:
    if sys.stdin is None or sys.stdin.isatty():
        raise TimbrelError("nothing is piped to standard input; leave out - to use the microphone")
    stdin = cast(BufferedReader, sys.stdin.buffer)
    if raw is None and (stdin.seekable() or stdin.peek(4).startswith(COMPRESSED_SIGNATURES)):
        return FileSource(stdin, channel=channel, name="standard input")
    return PipeSource(stdin, raw=raw, channel=channel)


def _open_path(path: Path, raw: PcmFormat | None, channel: int | None) -> Source:
    try:
        if path.is_fifo() or (raw is not None and path.suffix.lower() in (".raw", ".pcm")):
            return PipeSource(path.open("rb"), raw=raw, channel=channel, name=str(path))
    except OSError as error:
        raise TimbrelError(f"cannot read {path}: {error.strerror}") from error
    return FileSource(path, channel=channel)
