"""The measures of mixes, changes and trust, on a model whose answers are known."""

import pytest
import soundfile

from support.toy_models import RATE, tones, write_tone_model
from timbrel.errors import TimbrelError
from timbrel.recognize.model import load_model
from timbrel_training.corpora.tones import Tone
from timbrel_training.evaluation import playing


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(playing, "PAIRS", 2)
    return load_model(write_tone_model(tmp_path / "m.onnx"))


def recordings(folder, **sounds):
    for label, parts in sounds.items():
        soundfile.write(folder / f"{label}.wav", tones(*parts), RATE)
    return [Tone(folder / f"{label}.wav", label, label) for label in sounds]


def test_a_model_that_names_one_of_two_has_half_the_recall(model, tmp_path):
    score = playing.score_mixes(model, recordings(tmp_path, AA=[("AA", 1)], S=[("none", 1)]))
    assert (score["precision"], score["recall"], score["f1"]) == pytest.approx((1, 0.5, 2 / 3))


def test_a_late_change_is_not_prompt(model, tmp_path):
    score = playing.score_switches(model, recordings(tmp_path, AA=[("AA", 1)], S=[("M", 1), ("S", 1)]))
    assert (score["prompt"], score["found"]) == (0.5, 1)


def test_sure_and_wrong_answers_are_badly_calibrated(model, tmp_path):
    right = playing.score_trust(model, recordings(tmp_path, AA=[("AA", 1)], S=[("S", 1)]))
    wrong = playing.score_trust(model, recordings(tmp_path, AA=[("M", 1)], S=[("M", 1), ("UW", 1)]))
    assert right["calibration_error"] < 0.1 < 0.9 < wrong["calibration_error"]
    assert (right["changes_per_minute"], wrong["changes_per_minute"]) == (0, 20)


def test_one_class_is_too_few(model, tmp_path):
    with pytest.raises(TimbrelError, match="need two"):
        playing.score_mixes(model, recordings(tmp_path, AA=[("AA", 1)]))
