import json
from itertools import pairwise, product

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import timbrel
from timbrel.features.extractor import extract
from timbrel_training.cli.study import command
from timbrel_training.studies.continuous import viterbi
from timbrel_training.studies.runner import Runner
from timbrel_training.studies.windows import Window, find_backings, window_features

RATE = 16000
FORMANTS = {"aa": (730, 1090), "iy": (270, 2290), "uw": (300, 870)}
SECONDS = 0.2


def vowel(name, rng):
    harmonics = np.arange(1, 25) * rng.uniform(130, 170)
    gains = sum(1 / (1 + ((harmonics - formant) / 100) ** 2) for formant in FORMANTS[name])
    return 0.1 * np.sin(2 * np.pi * np.outer(np.arange(round(SECONDS * RATE)) / RATE, harmonics)) @ gains


def write_songs(folder, songs):
    rng = np.random.default_rng(0)
    for song in range(songs):
        names = rng.permutation(3 * list(FORMANTS))
        audio = np.concatenate([vowel(name, rng) for name in names])
        soundfile.write(folder / f"{song}.wav", audio + rng.normal(0, 1e-3, len(audio)), RATE)
        lines = (f"{at * 2_000_000} {(at + 1) * 2_000_000} {name}\n" for at, name in enumerate(names))
        (folder / f"{song}.lab").write_text("".join(lines))
    return folder


def study(data, output):
    arguments = ["phonemes", str(data), "-o", str(output), "--quick", "--jobs", "1"]
    CliRunner().invoke(command, arguments, catch_exceptions=False)
    return json.loads((output / "results.json").read_text())


def test_the_study_fills_every_cell_and_its_model_listens(tmp_path):
    results = study(write_songs(tmp_path, 8), tmp_path / "out")
    assert results["songs"] == {"train": 6, "test": 2}
    assert list(results["conditions"]) == ["unaccompanied", "unaccompanied+sinusoidal"]
    assert [len(row) for row in results["accuracy"].values()] == [9] * 7
    assert all(max(row.values()) > 0.8 for row in results["accuracy"].values())
    assert sum(results["ranking"].values()) == pytest.approx(1)
    assert "Detailed-MR cepstrum" in results["outlook"]["sets"]
    assert "Detailed" not in results["outlook"]["chosen"]
    assert not results["failures"]
    assert min(row["accuracy"] for row in results["continuous"]["decoders"].values()) > 0.6
    assert (tmp_path / "out/report.html").read_text().count("<img") == 5
    recognizer = timbrel.Recognizer(tmp_path / "out/model.onnx", sample_rate=RATE)
    assert recognizer.feed(vowel("iy", np.random.default_rng(5)).astype(np.float32))[-1].label == "IY"


@pytest.mark.parametrize(("songs", "cause"), [(1, "only one song"), (3, "too few examples")])
def test_too_little_data_is_named(tmp_path, songs, cause):
    with pytest.raises(timbrel.TimbrelError, match=cause):
        study(write_songs(tmp_path, songs), tmp_path / "out")


def test_a_window_is_the_live_paths_frame_and_preprocessing_takes_music_out(tmp_path):
    rng = np.random.default_rng(0)
    voice = (np.sin(np.outer(np.arange(44100), np.arange(1, 20)) / 20) @ np.geomspace(0.1, 0.01, 19)).astype(np.float32)
    voice *= np.linspace(0.2, 1, len(voice))
    soundfile.write(tmp_path / "voice.wav", voice, 44100, "FLOAT")
    soundfile.write(tmp_path / "music.wav", rng.normal(0, 0.1, RATE), RATE)
    (tmp_path / "index.csv").write_text("path,vocals\nvoice.wav,likely\nmusic.wav,none\n")
    backings = find_backings(tmp_path, 0)
    assert backings == [tmp_path / "music.wav"]
    windows = [Window(tmp_path / "voice.wav", (row + 0.5) * 0.02, "a", "song", "train") for row in (0, 20, 30)]
    features = window_features(Runner(tmp_path), windows, 2, ["mfcc13", "seneff-alsd"], backings, 0)
    assert features["unaccompanied"]["mfcc13"] == pytest.approx(
        extract(voice, 44100, ["mfcc13"])[[0, 20, 30]], abs=0.01
    )
    clean, mixed, cleaned = (
        features[name]["seneff-alsd"][1:] for name in ("unaccompanied", "mixed", "mixed+sinusoidal")
    )
    assert np.abs(cleaned - clean).mean() < np.abs(mixed - clean).mean()


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    emissions, stay, bigram = rng.normal(0, 2, (6, 2)), rng.uniform(0.2, 0.8, 2), rng.dirichlet([1, 1], 2)

    def chance(path):
        total = np.exp(emissions[range(6), [label for label, _ in path]].sum()) * (path[0][1] == 0)
        for (label, state), (after, next_state) in pairwise(path):
            if (label, state) == (after, next_state):
                total *= stay[label]
            elif state == 0:
                total *= (1 - stay[label]) * (after == label)
            else:
                total *= (1 - stay[label]) * bigram[label, after] * (next_state == 0)
        return total

    best = max(product(product(range(2), range(2)), repeat=6), key=chance)
    assert viterbi(emissions, stay, bigram, 2).tolist() == [label for label, _ in best]
