import io

import numpy as np
import pytest

from support.toy_models import s16le, tones, wav_bytes
from timbrel import TimbrelError
from timbrel.audio.file import FileSource
from timbrel.audio.pipe import PcmFormat, PipeSource

STEREO = np.stack([tones(("AA", 0.1)), tones(("IY", 0.1))], axis=1)


class Trickle(io.BytesIO):
    def read1(self, size):
        return self.read(min(size, 101))


def heard(source):
    return np.concatenate(list(source))


@pytest.mark.parametrize("format", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_a_piped_wav_gives_the_files_samples(format, subtype):
    data = wav_bytes(STEREO, 16000, subtype, format)
    assert np.array_equal(heard(PipeSource(Trickle(data))), heard(FileSource(io.BytesIO(data))))


@pytest.mark.parametrize("length", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_an_unknown_length_means_until_the_end(length):
    data = bytearray(wav_bytes(STEREO))
    data[40:44] = length.to_bytes(4, "little")
    assert len(heard(PipeSource(Trickle(data)))) == len(STEREO)


def test_tags_after_the_samples_are_not_heard():
    assert len(heard(PipeSource(Trickle(wav_bytes(STEREO) + b"LIST\4\0\0\0INFO")))) == len(STEREO)


def test_raw_pcm_with_a_channel_picked():
    source = PipeSource(Trickle(s16le(STEREO)), raw=PcmFormat(16000, "s16le", 2), channel=2)
    assert heard(source) == pytest.approx(STEREO[:, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (bytes(100), "--rate"),
        (wav_bytes(STEREO)[:30], "cut off"),
        (wav_bytes(STEREO)[:44], "no sound"),
        (wav_bytes(STEREO, subtype="ULAW"), "kind of WAV"),
    ],
    ids=range(5),
)
def test_bad_input_is_refused(data, cause):
    with pytest.raises(TimbrelError, match=cause):
        heard(PipeSource(Trickle(data)))
