"""WAV, AIFF, FLAC, Ogg Vorbis and Opus, through libsndfile."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from timbrel.arrays import Floats
from timbrel.audio.unnamed import Unnamed

BLOCK = 65_536
UNKNOWN_LENGTH = 2**62


class SndfileDecoder:
    guesses_duration = False

    def __init__(self, sound: soundfile.SoundFile, file: BinaryIO, name: str) -> None:
        self._sound, self._file, self._name = sound, file, name
        self.sample_rate: int = sound.samplerate
        self.channels: int = sound.channels
        self.duration: float | None = sound.frames / sound.samplerate

    def blocks(self) -> Iterator[Floats]:
        done = 0
        while True:
            block = np.empty((BLOCK, self.channels), np.float32)
            try:
                count = self._sound.buffer_read_into(block, "float32")
            except soundfile.SoundFileError:
                yield from self._salvage(done)
                return
            if not count:
                return
            done += count
            yield block[:count]

    def close(self) -> None:
        self._sound.close()

    def _salvage(self, done: int) -> Iterator[Floats]:
        """What follows the first `done` samples. libsndfile gives up at a cut or a damaged frame; FFmpeg goes on."""
        from timbrel.audio.container import ContainerDecoder

        self._file.seek(0)
        with closing(ContainerDecoder(self._file, self._name)) as decoder:
            for block in decoder.blocks():
                if done < len(block):
                    yield block[max(done, 0) :]
                done -= len(block)


def open_sndfile(file: BinaryIO, path: Path | None, name: str) -> SndfileDecoder | None:
    """None for what libsndfile cannot read whole: other codecs, and files whose writer never filled in the length."""
    try:
        # By its path if it has one: Ctrl-C inside a Python callback would be lost, and read as the end of the file.
        sound = soundfile.SoundFile(path.absolute() if path else Unnamed(file))
    except soundfile.SoundFileError, TypeError, UnicodeError:  # the last two for names such as a.raw
        return None
    if not 0 < sound.frames < UNKNOWN_LENGTH or sound.subtype.startswith("MPEG"):
        sound.close()
        return None
    return SndfileDecoder(sound, file, name)
