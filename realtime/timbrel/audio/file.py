"""Audio files, decoded in blocks."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, Protocol, cast

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.resample import Resampler
from timbrel.audio.samples import Downmixer, check_channel, check_sample_rate
from timbrel.audio.source import Source
from timbrel.errors import TimbrelError
from timbrel.files import StrPath

# libsndfile starts faster than FFmpeg, but guesses the length of an MP3 and may stop short of its end.
SNDFILE_SIGNATURES = (b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS", b"NIST", b".snd")


class Decoder(Protocol):
    sample_rate: int
    channels: int
    duration: float | None
    guesses_duration: bool

    def blocks(self) -> Iterator[Floats]:
        """Float32 `(n, channels)`, up to the end of the file or the place where it is cut off."""

    def close(self) -> None: ...


class FileSource(Source):
    """A path or an open binary file, known by its content and not by its name. A cut-off file gives what it holds."""

    def __init__(
        self,
        file: StrPath | BinaryIO,
        *,
        channel: int | None = None,
        name: str | None = None,
        max_seconds: float | None = None,
    ) -> None:
        path = Path(file) if isinstance(file, str | os.PathLike) else None
        self.name = name or str(path or "the audio")
        self._channel, self._max_seconds = channel, max_seconds
        with ExitStack() as stack:
            try:
                opened = stack.enter_context(path.open("rb")) if path else cast(BinaryIO, file)
                self._decoder = _open_decoder(opened, path, self.name)
            except OSError as error:
                raise TimbrelError(f"cannot read {self.name}: {error.strerror or error}") from error
            stack.callback(self._decoder.close)
            self.sample_rate = check_sample_rate(self._decoder.sample_rate)
            self.duration = self._decoder.duration
            if not self._decoder.guesses_duration:
                self._check_length(self.duration or 0)
            check_channel(channel, self._decoder.channels, name=self.name)
            self._resources = stack.pop_all()

    def __iter__(self) -> Iterator[Floats]:
        mixer = Downmixer(self._channel)
        samples = 0
        for block in self._decoder.blocks():
            samples += len(block)
            self._check_length(samples / self.sample_rate)
            yield mixer.feed(block)
        self.close()
        if not samples:
            raise TimbrelError(f"{self.name} holds no sound: it is empty, damaged or cut off")

    def close(self) -> None:
        self._resources.close()

    def _check_length(self, seconds: float) -> None:
        if self._max_seconds is not None and seconds > self._max_seconds:
            raise TooLongError(f"{self.name} is longer than the limit of {self._max_seconds / 60:g} minutes")


class TooLongError(TimbrelError):
    """The audio runs past the length that the caller allows."""


def read_audio(
    file: StrPath | BinaryIO, sample_rate: int, *, channel: int | None = None, max_seconds: float | None = None
) -> Floats:
    """A whole file as mono float32 at `sample_rate`: the same samples as a stream of it gives."""
    with FileSource(file, channel=channel, max_seconds=max_seconds) as source:
        resampler = Resampler(source.sample_rate, sample_rate)
        return np.concatenate([*map(resampler.feed, source), resampler.flush()])


def _open_decoder(file: BinaryIO, path: Path | None, name: str) -> Decoder:
    if file.seekable():
        file.seek(0)
        signature = file.read(4)
        if not signature:
            raise TimbrelError(f"{name} is empty")
        file.seek(0)
        if signature in SNDFILE_SIGNATURES:
            from timbrel.audio.sndfile import open_sndfile

            if decoder := open_sndfile(file, path, name):
                return decoder
            file.seek(0)
    from timbrel.audio.container import ContainerDecoder

    return ContainerDecoder(file, name)
