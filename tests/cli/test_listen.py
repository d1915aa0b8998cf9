import json
import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
from pythonosc.osc_message import OscMessage

from support.command import TIMBREL, assert_refused, json_lines
from support.toy_models import s16le, tones, wav_bytes
from timbrel.formats.spans import read_spans

SOUND = tones(("none", 0.2), ("M", 0.4), ("AY", 1), ("UW", 0.4), ("none", 0.4), rate=48000)
LABELS = ["none", "M", "AY", "UW", "none"]


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "clip.wav").write_bytes(wav_bytes(SOUND, 48000))
    return tmp_path / "clip.wav"


@pytest.fixture
def listen(timbrel_cli, tone_model):
    return lambda *arguments, **options: timbrel_cli("listen", "--model", tone_model, *arguments, **options)


def start(tone_model, *arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([TIMBREL, "listen", "--model", tone_model, *arguments], **pipes | options)


def test_a_file_piped_files_and_raw_pcm_give_the_same_labels(listen, clip):
    runs = [
        listen(clip, "--json"),
        listen("-", "--json", stdin=clip.read_bytes()),
        listen("-", "--json", stdin=wav_bytes(SOUND, 48000, format="FLAC")),
        listen("-", "--json", "--rate", 48000, stdin=s16le(SOUND)),
    ]
    for run in runs:
        assert (run.returncode, run.stderr) == (0, "")
        assert [event["label"] for event in json_lines(run.stdout)] == LABELS
        assert [event["time"] for event in json_lines(run.stdout)] == pytest.approx([0, 0.2, 0.6, 1.6, 2], abs=0.021)


def test_every_kind_of_output(listen, clip, tmp_path):
    names = ["a.txt", "a.TextGrid", "a.csv", "a.tsv", "a.json", "a.svg"]
    run = listen(clip, "--summary", *(part for name in names for part in ("-o", tmp_path / name)))
    assert [row.split("\t")[1] for row in run.stdout.splitlines() if "mouth" not in row] == LABELS
    assert run.stderr.split()[1] == "AY"
    for name in names[:3]:
        spans = read_spans(tmp_path / name)
        assert ([span.label for span in spans], spans[-1].end) == (LABELS, 2.4)
    cues = json.loads((tmp_path / "a.json").read_text())["mouthCues"]
    assert [cue["value"] for cue in cues] == ["X", "A", "D", "B", "F", "X"]
    assert (tmp_path / "a.tsv").read_text().splitlines()[-1] == "2.40\tX"
    assert ">UW<" in (tmp_path / "a.svg").read_text()


def test_events_go_out_as_osc(listen, clip):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        events = json_lines(listen(clip, "--json", "--mouth", "--osc", receiver.getsockname()[1]).stdout)
        messages = [OscMessage(receiver.recv(1024)) for _ in events]
    assert {message.address for message in messages} == {"/timbrel/label", "/timbrel/mouth"}
    for event, message in zip(events, messages, strict=True):
        assert message.params == pytest.approx(list(event.values())[1:])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_pipe_is_answered_at_once_and_a_signal_saves_what_was_heard(tone_model, tmp_path, stop):
    with start(tone_model, "-", "--rate", "16000", "-o", tmp_path / "a.txt") as process:
        process.stdin.write(s16le(tones(("AA", 0.3))))
        process.stdin.flush()
        assert process.stdout.readline().split()[1] == b"AA"
        process.send_signal(stop)
        assert (process.wait(30), process.stderr.read()) == (0, b"")
    assert [span.label for span in read_spans(tmp_path / "a.txt")] == ["AA"]


@pytest.mark.parametrize("saving", [False, True])
def test_a_closed_pipe_ends_quietly_and_costs_no_file(tone_model, clip, tmp_path, saving):
    with start(tone_model, clip, *(["-o", tmp_path / "a.txt"] if saving else [])) as process:
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0 if saving else 141, b"")
    assert not saving or len(read_spans(tmp_path / "a.txt")) == len(LABELS)


@pytest.mark.needs("termios")
def test_a_terminal_gets_the_live_view(tone_model):
    screen, terminal = os.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    with start(tone_model, "-", stdout=terminal, env=env) as process, os.fdopen(screen, "rb", buffering=0) as shown:
        process.communicate(wav_bytes(SOUND, 48000))
        os.write(terminal, b"END")
        text = b""
        while not text.endswith(b"END"):
            text += shown.read(65536)
    os.close(terminal)
    assert "M › AY › UW" in text.decode()


def test_a_fault_midway_leaves_the_old_output_alone(listen, tmp_path):
    (tmp_path / "bad.wav").write_bytes(wav_bytes(np.append(SOUND, np.nan), 48000, "FLOAT"))
    (tmp_path / "a.txt").write_text("old")
    assert_refused(listen(tmp_path / "bad.wav", "-o", tmp_path / "a.txt"), "NaN")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "bad.wav"]
    assert (tmp_path / "a.txt").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--model", "kazoo"), "unknown model 'kazoo'"),
        (("-o", "a.docx"), "cannot tell the format"),
        (("-o", "nowhere/a.txt"), "no folder"),
        (("--osc", "stage"), "HOST:PORT"),
        (("--device", "1"), "--device picks a microphone"),
    ],
)
def test_bad_options_are_refused_before_any_work(listen, clip, arguments, cause):
    run = listen(clip, *arguments, cwd=clip.parent)
    assert_refused(run, cause)
    assert run.stdout == ""


def test_missing_portaudio_is_named(tone_model):
    hide = "import ctypes.util; ctypes.util.find_library = lambda name: None; from timbrel.cli.main import main; main()"
    command = [sys.executable, "-c", hide, "listen", "--model", tone_model]
    assert_refused(subprocess.run(command, capture_output=True, text=True, check=False, timeout=60), "libportaudio2")
