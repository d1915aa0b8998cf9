import io
import subprocess

import numpy as np
import pytest
import soundfile

from support.toy_models import wav_bytes
from timbrel import TimbrelError
from timbrel.audio.file import FileSource, TooLongError, read_audio

SECONDS = 3
PICTURE = ("-f", "lavfi", "-i", "color=red:size=32x32:rate=5:duration=4")
ENCODINGS = {
    "cbr.mp3": ("-b:a", "128k"),
    "vbr-with-cover.mp3": (*PICTURE, "-map", "0", "-map", "1", "-c:v", "png", "-t", "3", "-q:a", "2"),
    "aac.m4a": ("-c:a", "aac", "-b:a", "160k"),
    "lossless.m4a": ("-c:a", "alac"),
    "vorbis.ogg": ("-c:a", "libvorbis", "-q:a", "6"),
    "sound.opus": (),
    "flac.oga": ("-c:a", "flac"),
    "video.mp4": (*PICTURE, "-c:v", "mpeg4"),
    "video.webm": (*PICTURE, "-c:v", "libvpx", "-c:a", "libopus"),
    "eight-channels.m4a": ("-af", "pan=7.1|c2=c0", "-c:a", "aac", "-b:a", "400k"),
}


def sweep(rate):
    """It rises from 200 Hz to 2 kHz, so it matches itself at one lag only."""
    time = np.arange(SECONDS * rate) / rate
    return 0.4 * np.sin(2 * np.pi * (200 * time + 300 * time**2)) * np.sin(np.pi * time / SECONDS)


def assert_is_sweep(samples, *, late=0.0, tolerance=0.1):
    """To a millisecond, which is as well as some containers keep time."""
    clean, start = sweep(16000), round(late * 16000)
    padded = np.concatenate([np.zeros(16), samples, np.zeros(200)])
    error = min(np.std(padded[start + lag :][: len(clean)] - clean) for lag in range(33))
    assert error < tolerance * clean.std()


def ffmpeg(folder, name, *arguments, before=()):
    source = folder / "source.wav"
    source.write_bytes(wav_bytes(sweep(48000), 48000))
    subprocess.run(["ffmpeg", "-v", "error", *before, "-i", source, *arguments, folder / name], check=True)
    return folder / name


@pytest.mark.parametrize(
    ("format", "subtype", "rate"),
    [
        ("WAV", "PCM_U8", 8000),
        ("WAV", "PCM_24", 192000),
        ("WAV", "DOUBLE", 22050),
        ("WAV", "ULAW", 11025),
        ("RF64", "FLOAT", 96000),
        ("W64", "PCM_32", 32000),
        ("AIFF", "PCM_16", 44100),
        ("CAF", "PCM_16", 44100),
        ("FLAC", "PCM_24", 88200),
    ],
)
def test_any_rate_and_depth_gives_the_same_sound(format, subtype, rate):
    stereo = np.outer(sweep(rate), [1, -1] if rate > 12000 else [1])
    samples = read_audio(io.BytesIO(wav_bytes(stereo, rate, subtype, format)), 16000)
    assert len(samples) == SECONDS * 16000
    assert np.std(samples - sweep(16000)) < 0.01


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("name", ENCODINGS)
def test_an_encoders_delay_does_not_shift_times(tmp_path, name, capfd):
    assert_is_sweep(read_audio(ffmpeg(tmp_path, name, *ENCODINGS[name]), 16000))
    assert capfd.readouterr().err == ""


@pytest.mark.needs("ffmpeg")
def test_a_sound_track_that_starts_late_keeps_the_videos_clock(tmp_path):
    video = ffmpeg(tmp_path, "late.mkv", *PICTURE, "-c:v", "mpeg4", "-c:a", "flac", before=("-itsoffset", "0.6"))
    assert_is_sweep(read_audio(video, 16000), late=0.6)


@pytest.mark.needs("ffmpeg")
def test_mp3s_without_a_length_and_joined_end_to_end_are_read_whole(tmp_path):
    first = ffmpeg(tmp_path, "a.mp3", "-q:a", "4", "-write_xing", "0")
    second = ffmpeg(tmp_path, "b.mp3", "-ar", "32000", "-ac", "2")
    joined = read_audio(io.BytesIO(first.read_bytes() + second.read_bytes()), 16000)
    assert len(joined) / 16000 == pytest.approx(2 * SECONDS, abs=0.25)


@pytest.mark.parametrize("name", ["été 曲 #1 100%.wav", "-x.raw", "http:pipe:0.mp3", "no extension", "\udcff.flac"])
@pytest.mark.parametrize("format", ["WAV", "CAF"])
def test_a_name_says_nothing_about_the_content(tmp_path, name, format):
    (tmp_path / name).write_bytes(wav_bytes(sweep(16000), format=format))
    assert_is_sweep(read_audio(tmp_path / name, 16000), tolerance=1e-3)


@pytest.mark.parametrize(("format", "subtype"), [("WAV", "PCM_16"), ("FLAC", "PCM_16"), ("OGG", "OPUS"), ("MP3", None)])
def test_a_cut_off_file_gives_what_it_holds(format, subtype):
    data = wav_bytes(np.tile(sweep(48000), 2), 48000, subtype, format)
    whole, cut = (read_audio(io.BytesIO(part), 48000) for part in (data, data[: len(data) * 2 // 3]))
    assert 0.45 < len(cut) / len(whole) < 0.75
    assert np.array_equal(cut[:-3000], whole[: len(cut) - 3000])


def test_a_recorder_that_died_before_writing_the_length_loses_nothing():
    data = bytearray(wav_bytes(sweep(16000)))
    data[4:8] = data[40:44] = bytes(4)
    assert_is_sweep(read_audio(io.BytesIO(data), 16000), tolerance=1e-3)


def test_damage_in_the_middle_neither_ends_the_file_nor_shifts_what_follows():
    data = bytearray(wav_bytes(sweep(16000), format="FLAC"))
    data[len(data) // 3 : len(data) // 3 + 200] = bytes(200)
    samples = read_audio(io.BytesIO(data), 16000)
    assert samples[32000:] == pytest.approx(sweep(16000)[32000:], abs=1e-3)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"these are lyrics, not audio\n" * 99, "not an audio file"),
        (wav_bytes(np.zeros(100))[:30], "not an audio file"),
        (wav_bytes(np.zeros(0)), "holds no sound"),
        (wav_bytes(np.full(100, np.nan), subtype="FLOAT"), "NaN"),
        (wav_bytes(np.zeros(100), rate=1), "sample rate"),
    ],
    ids=range(6),
)
def test_bad_files_are_refused(data, cause):
    with pytest.raises(TimbrelError, match=cause):
        read_audio(io.BytesIO(data), 16000)


def test_a_file_that_is_too_long_is_refused_before_it_is_decoded():
    with pytest.raises(TooLongError):
        FileSource(io.BytesIO(wav_bytes(sweep(8000), 8000)), max_seconds=2)


def test_a_missing_file_a_folder_and_a_missing_channel_are_named(tmp_path):
    soundfile.write(tmp_path / "mono.wav", np.zeros(10), 8000)
    for name, cause in (("gone.wav", "No such file"), ("", "cannot read"), ("mono.wav", "no channel 2")):
        with pytest.raises(TimbrelError, match=cause):
            FileSource(tmp_path / name, channel=2)
