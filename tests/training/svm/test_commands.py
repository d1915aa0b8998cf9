"""`timbrel train` and `timbrel evaluate`, from folders of audio to labels."""

import json

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from support.command import assert_refused
from support.corpora import RATE, note, rest, vowel, write_singing, write_tones
from timbrel import TimbrelError
from timbrel.labels import PHONE_LABELS
from timbrel.recognize.model import load_model
from timbrel_training.cli import evaluate, train
from timbrel_training.evaluation.live import hear


def invoke(module, *arguments):
    """In this process, which saves importing scikit-learn again and again."""
    result = CliRunner().invoke(module.command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def scored(*arguments):
    return json.loads(invoke(evaluate, *arguments, "--json").stdout)


@pytest.fixture(scope="module")
def tones(tmp_path_factory):
    folder = write_tones(tmp_path_factory.mktemp("tones"))
    rows = [
        f"{kind}/{n}.wav,{kind},{kind}{n},{'dev' if n == 3 else 'train'}"
        for kind in ("pluck", "pipe")
        for n in range(6)
    ]
    # If a dev row were learnt, this class would stop the training or join the labels.
    (folder / "tones.csv").write_text("\n".join(["path,instrument,source,split", *rows, "pipe/3.wav,secret,s,dev"]))
    return folder


@pytest.fixture(scope="module")
def tone_svm(tones, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "mine.onnx"
    result = invoke(train, "instruments", tones, "-o", path, "--copies", 5)
    assert "Extracting" in result.stderr and "100.0% right" in result.stdout
    return path


def test_a_model_of_tones_hears_new_notes(tone_svm):
    model = load_model(tone_svm)
    assert model.info.labels == ["pipe", "pluck", "none"]
    hearing = hear(model, np.concatenate((rest(0.3), note("pluck", 240), rest(1), note("pipe", 210, 3))), RATE)
    assert [hearing.label_at(time) for time in (0.1, 0.7, 1.5, 2.3, 4.7)] == ["none", "pluck", "none", "pipe", "pipe"]
    card = tone_svm.with_name("mine.card.md").read_text()
    assert "| pluck | 5 | 5 |" in card and "Support vectors" in card


def test_evaluate_scores_by_the_definitions(tone_svm, tones, tmp_path):
    score = scored(tone_svm, tones)
    assert score["confusion"] == {"pluck": {"pluck": 1}, "pipe": {"pipe": 1}} and 150 < score["delay_ms"] < 250

    # A third of the sounding time of one class has the wrong label, and the other class has none right.
    for name, parts in {
        "pipe": (note("pipe", 200, 2), rest(2), note("pluck", 200, 1)),
        "pluck": (note("pipe", 200, 3),),
    }.items():
        (tmp_path / name).mkdir()
        soundfile.write(tmp_path / name / "played.wav", np.concatenate(parts), RATE)
    assert scored(tone_svm, tmp_path)["accuracy"] == pytest.approx(1 / 3, abs=0.03)
    assert scored(tone_svm, tmp_path, "--as", "noise")["accuracy"] == pytest.approx(2 / 8, abs=0.03)
    drowned = scored(tone_svm, tones, "--split", "all", "--noise", tmp_path / "pluck", "--snr", -20)
    assert drowned["confusion"]["pluck"] == {"pipe": 6}


def test_a_model_of_phonemes_hears_new_singing(tmp_path):
    singing, path = write_singing(tmp_path / "singing"), tmp_path / "model.onnx"
    invoke(train, "phonemes", singing, "-o", path, "--copies", 12, "--max-rows", 400, "--max-vectors", 64)
    model = load_model(path)
    assert model.info.labels == list(PHONE_LABELS)
    assert "reduced to 64" in (tmp_path / "CARD.md").read_text()
    hearing = hear(model, np.concatenate((rest(0.4), *(vowel(name, 140, 0.4) for name in ("uw", "aa", "iy")))), RATE)
    assert [hearing.label_at(time) for time in (0.2, 0.6, 1.0, 1.4)] == ["none", "UW", "AA", "IY"]
    score = scored(path, singing)
    assert score["accuracy"] > 0.9 and score["paper_accuracy"] > 0.9 and score["delay_ms"] <= 100


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda folder: (folder / "pipe/0.wav").unlink(), (), "'pipe' has too few recordings: 2"),
        (lambda folder: (folder / "pipe/0.wav").write_bytes(b""), (), "0.wav is empty"),
        (lambda folder: (folder / "pipe/0.wav").write_text("not audio"), (), "0.wav"),
        (lambda folder: soundfile.write(folder / "pipe/0.wav", np.full(999, np.nan), RATE, "FLOAT"), (), "NaN"),
        (lambda folder: [soundfile.write(path, rest(1), RATE) for path in folder.glob("pipe/*")], (), "silent"),
        (lambda folder: None, ("--classes", "pipe"), "two classes"),
        (lambda folder: None, ("--groups", "mfcc13"), "short frames"),
    ],
)
def test_bad_tones_are_named_and_nothing_is_written(tmp_path, spoil, options, cause):
    spoil(write_tones(tmp_path / "tones", 3))
    with pytest.raises(TimbrelError, match=cause):
        invoke(train, "instruments", tmp_path / "tones", "-o", tmp_path / "m.onnx", "--copies", 0, *options)
    assert [path.name for path in tmp_path.iterdir()] == ["tones"]


def test_labels_of_a_longer_recording_are_refused(tmp_path):
    soundfile.write(write_singing(tmp_path, 2) / "take0.wav", rest(0.5), RATE)
    with pytest.raises(TimbrelError, match=r"take0.wav lasts 0.5 s, but its labels run to 2.1 s"):
        invoke(train, "phonemes", tmp_path, "-o", tmp_path / "m.onnx")


def test_the_commands_refuse_in_one_line(timbrel_cli, tmp_path, tones):
    assert_refused(timbrel_cli("train", "phonemes", tmp_path, "-o", tmp_path / "m.onnx"), "no audio files")
    assert_refused(timbrel_cli("train", "instruments", tones, "-o", tones / "tones.csv"), "must end in .onnx")
    assert_refused(timbrel_cli("evaluate", "piano-guitar", tones), "no recording has one of the model's labels")
