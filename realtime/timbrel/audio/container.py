"""MP3, M4A, the sound of a video and other containers, through PyAV. FFmpeg takes off the encoder's delay."""

from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.samples import as_float32
from timbrel.audio.unnamed import Unnamed
from timbrel.errors import TimbrelError

BLOCK = 32_768
MIN_GAP, MAX_GAP = 0.02, 600.0  # seconds; a shorter jump in the timestamps is rounding, a longer one a new clock
# Playlists are left out: they would make FFmpeg open the paths and URLs that they name.
FORMATS = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv"


class ContainerDecoder:
    def __init__(self, file: BinaryIO, name: str) -> None:
        options = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
        unreadable = f"{name} is not an audio file that Timbrel can read, or it is damaged or cut off"
        try:
            self._container = av.open(Unnamed(file), "r", container_options=options)
        except av.FFmpegError as error:
            raise TimbrelError(unreadable) from error
        tracks = self._container.streams.audio
        usable = [track for track in tracks if track.cctx and track.cctx.sample_rate and track.cctx.channels]
        if not usable:
            self.close()
            raise TimbrelError(unreadable if tracks else f"{name} has no sound track")
        self._track = max(usable, key=lambda track: bool(track.disposition & av.stream.Disposition.default))
        self.sample_rate: int = self._track.cctx.sample_rate
        self.channels: int = self._track.cctx.channels
        self.duration = self._container.duration / av.time_base if self._container.duration else None
        # From the first frames' bit rate, unless an MP3 has the header that also gives it a start time.
        self.guesses_duration = self._container.format.name in ("mp3", "aac") and not self._container.start_time

    def blocks(self) -> Iterator[Floats]:
        batch: list[Floats] = []
        size = 0
        for part in self._parts():
            batch.append(part)
            size += part.shape[1]
            if size >= BLOCK:
                yield np.concatenate(batch, axis=1).T
                batch, size = [], 0
        if batch:
            yield np.concatenate(batch, axis=1).T

    def close(self) -> None:
        self._container.close()

    def _parts(self) -> Iterator[Floats]:
        """`(channels, n)` on a player's clock: silence fills a late start of the track, and damaged packets."""
        clock = None if self._container.start_time is None else self._container.start_time / av.time_base
        for frame in self._frames():
            time = frame.time
            if time is not None and clock is not None:
                if MIN_GAP < time - clock < MAX_GAP:
                    yield from self._silence(round((time - clock) * self.sample_rate))
                    clock = time
                elif abs(time - clock) >= MAX_GAP:
                    clock = time
            if clock is not None:
                clock += frame.samples / frame.sample_rate
            yield from self._planar(frame)

    def _silence(self, samples: int) -> Iterator[Floats]:
        for done in range(0, samples, BLOCK):
            yield np.zeros((self.channels, min(BLOCK, samples - done)), np.float32)

    def _frames(self) -> Iterator[av.AudioFrame]:
        try:
            for packet in self._container.demux(self._track):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    continue
        except av.FFmpegError:
            return  # the file is cut off here

    def _planar(self, frame: av.AudioFrame) -> Iterator[Floats]:
        if frame.sample_rate != self.sample_rate or frame.layout.nb_channels != self.channels:
            # Files joined end to end can change their shape midway.
            yield from self._reshaped(frame)
            return
        samples: np.ndarray = frame.to_ndarray()
        planes = samples if frame.format.is_planar else samples.reshape(-1, self.channels).T
        yield planes if planes.dtype == np.float32 else as_float32(planes.T).T

    def _reshaped(self, frame: av.AudioFrame) -> Iterator[Floats]:
        resampler = av.AudioResampler("fltp", f"{self.channels}c", self.sample_rate)
        for part in (*resampler.resample(frame), *resampler.resample(None)):
            yield part.to_ndarray().astype(np.float32, copy=False)
