"""WAV, AIFF, FLAC, Ogg Vorbis and Opus, through libsndfile."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import soundfile

from timbrel.arrays import Floats

BLOCK = 65_536
UNKNOWN_LENGTH = 2**62


class SndfileDecoder:
    def __init__(self, sound: soundfile.SoundFile) -> None:
        self._sound = sound
        self.sample_rate: int = sound.samplerate
        self.channels: int = sound.channels
        self.duration: float | None = sound.frames / sound.samplerate

    def blocks(self) -> Iterator[Floats]:
        while True:
            # A read that meets a cut raises without a count, so the marks left unwritten give it.
            block = np.full((BLOCK, self.channels), np.inf, np.float32)
            try:
                count = self._sound.buffer_read_into(block, "float32")
            except soundfile.SoundFileError:
                yield block[: np.count_nonzero(block[:, -1] != np.inf)]
                return
            if not count:
                return
            yield block[:count]

    def close(self) -> None:
        self._sound.close()


class _Unnamed:
    """Hides a file's name, from whose extension soundfile would take the format."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell


def open_sndfile(file: BinaryIO) -> SndfileDecoder | None:
    """None for what libsndfile cannot read whole: other codecs, and files whose writer never filled in the length."""
    try:
        sound = soundfile.SoundFile(_Unnamed(file))
    except soundfile.SoundFileError:
        return None
    if not 0 < sound.frames < UNKNOWN_LENGTH or sound.subtype.startswith("MPEG"):
        sound.close()
        return None
    return SndfileDecoder(sound)
