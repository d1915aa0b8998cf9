"""`timbrel align` and `timbrel convert`, with a model that is never wrong."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from support.command import assert_refused
from support.timed_lyrics import A, B, ffmpeg, ffprobe, two_lines
from support.toy_models import LINES, LYRICS, RATE, tone_song, write_tone_model
from timbrel import Alignment, TimbrelError
from timbrel.cli.main import timbrel

SONG, STARTS = tone_song()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_tone_model(tmp_path_factory.mktemp("model") / "tones.onnx")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("song.wav", SONG, RATE)
    (tmp_path / "song.txt").write_text(LYRICS)
    return tmp_path


def run(*args, stdin=None):
    return CliRunner().invoke(timbrel, list(map(str, args)), input=stdin, catch_exceptions=False)


@pytest.fixture
def align(model):
    return lambda *args, **options: run("align", *args, "--model", model, **options)


def starts(alignment):
    return pytest.approx([word.start for word in alignment.words], abs=0.1)


def test_the_command_prints_json(timbrel_cli, model):
    done = timbrel_cli("align", "song.wav", "-", "--model", model, stdin=LYRICS.encode("utf-16"))
    lines = json.loads(done.stdout)["lines"]
    assert [line["text"] for line in lines] == LINES
    assert [word["start"] for line in lines for word in line["words"]] == pytest.approx(STARTS, abs=0.1)
    assert done.stderr.startswith("Timed 14 words (en)")


def test_several_outputs_with_the_lyrics_found_by_name(align):
    names = ["song.elrc", "song.ASS", "song.vtt", "song.ttml", "song.TextGrid", "chart.txt"]
    align("song.wav", *(f"--output={name}" for name in names))
    assert all(starts(Alignment.load(name)) == STARTS for name in names)


def test_a_line_that_is_not_sung_is_named(align, folder):
    (folder / "song.txt").write_text("\n".join([*LINES[:2], "nobody whispers this to you", LINES[2]]))
    report = align("song.wav", "song.txt", "-o", "song.lrc").stderr.splitlines()
    assert len(report) == 2 and "line 3" in report[1] and "nobody whispers" in report[1]


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a"])
def test_lyrics_title_and_artist_from_tags(align, folder, suffix):
    tags = {"title": "Bötes", "artist": "Ann", "lyrics": LYRICS}
    ffmpeg("-i", "song.wav", *(x for tag in tags.items() for x in ("-metadata", "=".join(tag))), f"tagged{suffix}")
    align(f"tagged{suffix}", "-o", "out.lrc")
    alignment = Alignment.load("out.lrc")
    assert (alignment.title, alignment.artist, [line.text for line in alignment.lines]) == ("Bötes", "Ann", LINES)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["song.txt", "song.wav"], "swapped"),
        (["song.wav", "empty.txt"], "empty"),
        (["song.wav", "missing.txt"], "cannot read missing.txt"),
        (["missing.wav", "song.txt"], "cannot read missing.wav"),
        (["silence.wav", "song.txt"], "silen|no voice|no singing"),
        (["silence.wav"], "no lyrics"),
        (["song.wav", "song.txt", "-o", "song.doc"], "extension"),
        (["song.wav", "song.txt", "-o", "song.txt"], "also an input"),
        (["song.wav", "song.txt", "-o", "nowhere/song.lrc"], "no folder"),
        (["song.wav", "song.txt", "--language", "xx"], "unknown language"),
        (["song.wav", "song.txt", "--video", "song.gif"], "use .mp4"),
        ([".", "-o", "all.lrc"], "one folder"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(align, folder, args, cause):
    (folder / "empty.txt").write_text("\n")
    soundfile.write("silence.wav", np.zeros(8 * RATE), RATE)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(TimbrelError, match=cause):
        align(*args)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_convert(timbrel_cli, folder):
    two_lines().save("timed.json")
    run("convert", "timed.json", "timed.ass")
    run("convert", "timed.ass", "-o", "timed.srt")
    assert run("convert", "timed.srt", "-f", "lrc").stdout == f"[00:12.00]{A}\n[00:14.50]\n[00:18.00]{B}\n[00:20.50]\n"
    assert_refused(timbrel_cli("convert", "song.txt", "song.lrc"), "no timed lyrics")
    with pytest.raises(TimbrelError, match="also an input"):
        run("convert", "timed.ass", "timed.ass")
    with pytest.raises(TimbrelError, match="holds other text"):
        run("convert", "timed.ass", "song.txt")
    assert (folder / "song.txt").read_text() == LYRICS


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("background", [[], ["--background", "100% it's.png"]], ids=["plain", "picture"])
def test_a_video_has_the_lyrics_and_the_instrumentals_sound(folder, background):
    (folder / "timed.lrc").write_text("[00:00.00]<00:00.00>paper<00:00.60>")
    soundfile.write("-band: [live].wav", SONG[:RATE], RATE)
    ffmpeg("-f", "lavfi", "-i", "color=navy:s=101x77", "-frames:v", 1, "back.png")
    shutil.move("back.png", "100% it's.png")
    run("convert", "timed.lrc", "--video", "it's: a.mp4", "--instrumental", "-band: [live].wav", *background)
    streams = ffprobe(folder / "it's: a.mp4", "stream=codec_name,duration")["streams"]
    assert [stream["codec_name"] for stream in streams] == ["h264", "aac"]
    assert [float(stream["duration"]) for stream in streams] == pytest.approx([1, 1], abs=0.1)
    frame = ffmpeg("-i", folder / "it's: a.mp4", "-frames:v", 1, "-f", "rawvideo", "-pix_fmt", "gray", "-")
    assert 1000 < (np.frombuffer(frame, np.uint8) > 200).sum() < 20_000


def test_a_video_without_ffmpeg_is_refused_first(align, monkeypatch, folder):
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(TimbrelError, match="needs ffmpeg"):
        align("song.wav", "-o", "song.lrc", "--video", "song.mp4")
    assert not (folder / "song.lrc").exists()


def test_a_folder_goes_on_past_a_bad_song_and_lists_it_first(timbrel_cli, model, folder):
    (folder / "album").mkdir()
    shutil.copy("song.wav", "album/Other_Song.wav")
    (folder / "album/other song.lrc").write_text(f"[00:00.50]{LYRICS}")
    (folder / "torn.mp3").write_bytes(b"not a song")
    (folder / "torn.txt").write_text(A)
    done = timbrel_cli("align", ".", "-f", "lrc,elrc", "-o", "out", "--jobs", 2, "--model", model)
    assert_refused(done, "1 of 3 songs")
    assert "torn.mp3" in done.stdout.splitlines()[1] and "FAILED" in done.stdout.splitlines()[1]
    assert all(starts(Alignment.load(name)) == STARTS for name in ("out/album/Other_Song.elrc", "out/song.elrc"))


def test_a_folder_skips_what_is_done_and_keeps_what_is_the_users(align, folder):
    (folder / "song.srt").write_text("mine")
    align(".", "-f", "lrc,ass,srt,ultrastar")
    assert (folder / "song.txt").read_text() == LYRICS and (folder / "song.ultrastar.txt").exists()
    assert "done before" in align(".", "-f", "lrc,ass").stdout

    (folder / "song.ass").write_text("edited")
    (folder / "song.txt").write_text(LYRICS.upper())
    assert "timed; kept your song.ass, song.srt" in align(".", "-f", "lrc,ass,srt", "--redo").stdout
    assert "PAPER" in (folder / "song.lrc").read_text()
    assert [(folder / name).read_text() for name in ("song.ass", "song.srt")] == ["edited", "mine"]


def test_a_folder_never_writes_over_lyrics_that_are_an_lrc(align, folder):
    (folder / "song.txt").unlink()
    (folder / "song.lrc").write_text(f"[00:00.50]{LYRICS}")
    align(".")
    assert (folder / "song.lrc").read_text() == f"[00:00.50]{LYRICS}"
    assert [line.text for line in Alignment.load("song.timed.lrc").lines] == LINES
