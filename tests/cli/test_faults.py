"""A full disk and a killed run: one clear line, and nothing finished is lost."""

import os
import subprocess
from pathlib import Path

import pytest
import soundfile

from support.command import TIMBREL, assert_refused
from support.daemon import wait_for
from support.timed_lyrics import two_lines
from support.toy_models import LINES, LYRICS, RATE, tone_song
from timbrel import Alignment

resource = pytest.importorskip("resource")

OLD = b"what was here before"


@pytest.fixture(autouse=True)
def song(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("song.wav", tone_song()[0], RATE)
    Path("song.txt").write_text(LYRICS)
    two_lines().save("timed.json")


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(OLD), len(OLD)))


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("listen song.wav --model MODEL", "labels.csv"),
        ("listen song.wav", "timeline.png"),
        ("align song.wav song.txt --model MODEL", "song.lrc"),
        ("follow song.txt song.wav --model MODEL", "take.json"),
        ("convert timed.json", "song.ass"),
        ("teach one=song.wav two=song.wav", "mine.onnx"),
    ],
)
def test_a_full_disk_leaves_the_old_output_and_no_scratch(timbrel_cli, tone_model, command, output):
    Path(output).write_bytes(OLD)
    before = sorted(Path().iterdir())
    words = [tone_model if word == "MODEL" else word for word in command.split()]
    assert_refused(timbrel_cli(*words, "-o", output, preexec_fn=fill_disk), f"cannot write {output}")
    assert Path(output).read_bytes() == OLD
    assert sorted(Path().iterdir()) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize("command", ["listen song.wav --json", "follow song.txt song.wav --json", "align song.wav"])
def test_standard_output_on_a_full_disk_is_one_line(tone_model, command):
    with Path("/dev/full").open("w") as full:
        words = [TIMBREL, *command.split(), "--model", tone_model]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert_refused(done, "No space left")


def test_a_killed_folder_run_keeps_its_songs_and_the_next_does_the_rest(timbrel_cli, tone_model):
    folder, count = Path("songs"), 60
    folder.mkdir()
    for number in range(count):
        for suffix in (".wav", ".txt"):
            os.link(f"song{suffix}", folder / f"{number}{suffix}")
    words = ["align", folder, "--model", tone_model, "--jobs", "2"]
    with subprocess.Popen([TIMBREL, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        wait_for(lambda: list(folder.glob("[!.]*.lrc")))
        run.kill()
        run.communicate(timeout=60)  # ends only when the workers, which share the pipe, have gone too
    kept = {path: path.stat().st_mtime_ns for path in folder.glob("[!.]*.lrc")}
    assert len(kept) < count

    assert timbrel_cli(*words).returncode == 0
    assert all(path.stat().st_mtime_ns == written for path, written in kept.items())
    for number in range(count):
        assert [line.text for line in Alignment.load(folder / f"{number}.lrc").lines] == LINES
