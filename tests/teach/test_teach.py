import subprocess
import sys

import numpy as np
import pytest
import soundfile

import timbrel
from support.command import TIMBREL, assert_refused, json_lines
from support.gadgets import GADGETS, RATE, gadget
from support.pulse import pulse_microphone
from timbrel.formats.spans import spans_from_events
from timbrel.teach import teach
from timbrel.teach.head import Head
from timbrel.teach.reel import FRAME, UNSURE, mark


def labels_at(model, audio, times):
    recognizer = timbrel.Recognizer(model, sample_rate=RATE)
    spans = spans_from_events(recognizer.feed(audio) + recognizer.flush(), len(audio) / RATE)
    return [next(span.label for span in spans if span.start <= time < span.end) for time in times]


def test_a_taught_model_knows_new_takes_and_silence(tmp_path):
    lesson = teach({name: gadget(name, 6) for name in GADGETS}, tmp_path / "m.onnx")
    assert lesson.accuracy > 0.9
    assert lesson.seconds == pytest.approx(dict.fromkeys(GADGETS, 6), abs=0.5)
    silence = np.zeros(2 * RATE, np.float32)
    audio = 0.1 * np.concatenate([silence, *(gadget(name, 2, seed=1) for name in GADGETS), silence])
    assert labels_at(tmp_path / "m.onnx", audio, [1, 3, 5, 7, 9.5]) == ["none", *GADGETS, "none"]


def test_the_score_is_low_when_the_sounds_are_the_same(tmp_path):
    assert teach({"a": gadget("bell", 20, 1), "b": gadget("bell", 20, 2)}, tmp_path / "m.onnx").accuracy < 0.8


def test_sounds_under_none_are_ignored(tmp_path):
    teach({"none": gadget("buzzer", 4), "bell": gadget("bell", 4)}, tmp_path / "m.onnx")
    audio = np.concatenate([gadget("buzzer", 2, 1), gadget("bell", 2, 1)])
    assert labels_at(tmp_path / "m.onnx", audio, [1, 3]) == ["none", "bell"]


def test_pauses_are_marked_as_none_even_in_a_noisy_room():
    audio = np.random.default_rng(0).normal(0, 0.01, 100 * FRAME)
    audio[20 * FRAME : 40 * FRAME] += gadget("buzzer", 0.8)
    assert mark(audio, 0, 1).targets[[10, 20, 42, 47, 60]].tolist() == [1, 0, 0, UNSURE, 1]


def test_the_head_is_a_logistic_regression_in_which_labels_count_alike():
    rng = np.random.default_rng(0)
    targets = np.repeat([0, 1], [9000, 3000])
    rows = (rng.normal(size=(len(targets), 1)) + 2 * targets[:, None] + 5).astype(np.float32)
    chances = Head.fit(rows, targets, 2)(np.array([[5.0], [6.0], [7.0]]))[:, 1]
    assert chances == pytest.approx([0.12, 0.5, 0.88], abs=0.03)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "door bell").mkdir()
    for take in range(4):
        soundfile.write(tmp_path / "door bell" / f"{take}.flac", gadget("bell", 1, take), RATE)
    soundfile.write(tmp_path / "b.wav", gadget("buzzer", 4), RATE)
    soundfile.write(tmp_path / "silent.wav", np.zeros(5 * RATE), RATE)
    return tmp_path


def test_the_command_takes_files_and_listen_loads_its_model(folder, timbrel_cli):
    done = timbrel_cli("teach", "door bell", "Sümmer=b.wav", cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "held-out" in done.stdout
    heard = timbrel_cli("listen", "b.wav", "--model", "taught.onnx", "--json", cwd=folder)
    assert json_lines(heard.stdout)[-1]["label"] == "Sümmer"
    assert_refused(timbrel_cli("teach", "b.wav", cwd=folder), "taught.onnx exists")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a=gone.wav"], "gone.wav"),
        (["gone.wav"], "gone.wav"),
        (["a=silent.wav"], "only 0.0 s of sound"),
        (["none=b.wav"], "besides `none`"),
        (["=b.wav"], "no name"),
        (["b.wav", "-o", "b.wav"], ".onnx"),
        (["b.wav", "-o", "gone/m.onnx"], "no folder"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(folder, timbrel_cli, arguments, cause):
    before = set(folder.iterdir())
    assert_refused(timbrel_cli("teach", *arguments, cwd=folder), cause)
    assert set(folder.iterdir()) == before


def test_teaching_needs_no_training_library(folder):
    code = (
        "import sys; from timbrel.teach import teach; teach({'b': 'b.wav'}, 'm.onnx');"
        "print({'torch', 'scipy', 'sklearn', 'timbrel_training'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).strip() == "set()"


@pytest.mark.needs("pulseaudio", "pactl", "paplay")
def test_the_command_records_from_a_microphone(tmp_path):
    soundfile.write(tmp_path / "bell.wav", gadget("bell", 200), RATE)
    with pulse_microphone() as pulse:
        command = [TIMBREL, "teach", "bell", "--seconds", "5", "-o", tmp_path / "m.onnx"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=pulse.env, text=True, **pipes) as teacher:
            assert any(line.startswith("Play bell") for line in teacher.stderr)
            with subprocess.Popen(["paplay", "-d", "mic", tmp_path / "bell.wav"], env=pulse.env) as player:
                complaints = teacher.stderr.read()
                player.kill()
    assert teacher.returncode == 0, complaints
    audio = np.concatenate([np.zeros(2 * RATE, np.float32), gadget("bell", 2, 1)])
    assert labels_at(tmp_path / "m.onnx", audio, [1, 3]) == ["none", "bell"]
