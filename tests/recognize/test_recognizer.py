"""The shipped SVMs, through the public interface."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import timbrel
from support.corpora import note, rest, vowel
from timbrel.labels import INSTRUMENT_LABELS, PHONE_LABELS

RATE = 48000
LABELS = {
    "phonemes-svm": PHONE_LABELS,
    "instruments-svm": INSTRUMENT_LABELS,
    "piano-guitar": ("piano", "guitar", "none"),
}
every_model = pytest.mark.parametrize("model", LABELS)


def sound(model, rate=RATE):
    if model == "phonemes-svm":
        parts = vowel("iy", 130, 0.6, rate), vowel("aa", 147, 0.6, rate)
    else:
        parts = note("pluck", 196, 0.6, rate), note("pluck", 247, 0.6, rate)
    return np.concatenate((rest(0.5, rate), *parts, rest(0.5, rate)))


def hear(model, audio, chunk=10**7, rate=RATE):
    recognizer = timbrel.Recognizer(model, sample_rate=rate)
    events = [event for start in range(0, len(audio), chunk) for event in recognizer.feed(audio[start : start + chunk])]
    return [(event.time, event.label) for event in events + recognizer.flush()]


def label_at(events, time):
    return [label for start, label in events if start <= time][-1]


@every_model
def test_any_chunks_give_the_same_labels(model):
    whole = hear(model, sound(model))
    assert whole[0] == (0, "none") and whole[-1][1] == "none"
    assert whole[1][0] == pytest.approx(0.5, abs=0.045) and whole[-1][0] == pytest.approx(1.7, abs=0.125)
    assert [time for time, _ in whole] == sorted(time for time, _ in whole)
    for chunk in (37, 960, 4096):
        assert hear(model, sound(model), chunk) == whole


@every_model
def test_level_rate_offset_and_wiring_change_no_label(model):
    audio = sound(model)
    versions = [hear(model, other) for other in (audio / 300, audio + 0.2, np.column_stack((audio, -audio)))]
    versions += [hear(model, sound(model, rate), rate=rate) for rate in (16000, 44100, 192000)]
    expected = [label_at(hear(model, audio), time) for time in (0.3, 1.0, 2.1)]
    assert expected[1] != "none"
    for events in versions:
        assert [label_at(events, time) for time in (0.3, 1.0, 2.1)] == expected


@every_model
def test_the_first_label_comes_in_time(model):
    recognizer, audio = timbrel.Recognizer(model, sample_rate=RATE), sound(model)
    limit = 0.1 if model == "phonemes-svm" else 0.25
    assert {event.label for event in recognizer.feed(audio[: round((0.5 + limit) * RATE)])} > {"none"}
    assert tuple(recognizer.scores) == LABELS[model]
    assert sum(recognizer.scores.values()) == pytest.approx(1)


@every_model
@pytest.mark.parametrize("level", [0, 1e-4, 0.1])
def test_silence_and_hiss_are_none(model, level):
    assert hear(model, np.random.default_rng(0).normal(0, level, 2 * RATE)) == [(0, "none")]


@pytest.mark.parametrize("model", ["phonemes-svm", "piano-guitar"])
def test_memory_is_flat_and_follows_no_feed(model):
    recognizer = timbrel.Recognizer(model, sample_rate=16000)
    audio = np.tile(sound(model, 16000), 3)
    recognizer.feed(audio)
    long = np.tile(audio, 4)
    tracemalloc.start()
    recognizer.feed(audio)
    held, peak = tracemalloc.get_traced_memory()
    recognizer.feed(long)
    held_later, peak_later = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_later < held + 500_000 and peak_later < peak + 3_000_000


@every_model
def test_bad_samples_are_refused_and_do_no_harm(model):
    recognizer = timbrel.Recognizer(model, sample_rate=RATE)
    for bad in (np.array([0, np.nan]), np.array([np.inf]), np.zeros((2, 2, 2)), "loud"):
        with pytest.raises(timbrel.TimbrelError):
            recognizer.feed(bad)
    assert recognizer.feed(np.zeros(0, np.float32)) == recognizer.flush() == []
    expected = hear(model, sound(model))
    for start in (0, 2.2):
        events = recognizer.feed(sound(model)) + recognizer.flush()
        assert [(round(event.time - start, 6), event.label) for event in events] == expected


def test_a_version_1_model_still_opens():
    path = Path(__file__).with_name("version-1.onnx")
    audio = np.concatenate(
        (rest(0.3, RATE), note("pluck", 233, 0.6, RATE), rest(1.5, RATE), note("pipe", 233, 0.6, RATE))
    )
    events = hear(path, audio)
    assert [label_at(events, time) for time in (0.1, 0.7, 1.5, 2.9)] == ["none", "pluck", "none", "pipe"]
