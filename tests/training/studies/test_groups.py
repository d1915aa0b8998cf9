import json
import shutil
import subprocess
import time

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import timbrel
from support.command import TIMBREL
from timbrel_training.cli.study import command

RATE = 16000
CLASSES = {"dull": 2.5, "<b>right$": 0.3}  # by how fast the harmonics fall off
SUBSETS = ["C", "E", "CE", "L", "CL", "EL", "CEL", "M", "CM", "EM", "CEM", "LM", "CLM", "ELM", "CELM"]


def pluck(slope, rng):
    times, hertz = np.arange(RATE // 2) / RATE, rng.uniform(150, 400)
    wave = sum(np.sin(2 * np.pi * hertz * harmonic * times) / harmonic**slope for harmonic in range(1, 12))
    return (0.1 * wave * np.exp(-times * rng.uniform(3, 8)) + rng.normal(0, 1e-4, len(times))).astype(np.float32)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("tones"), np.random.default_rng(0)
    rows = ["path,instrument,source,split"]
    for kind, (label, slope) in enumerate(CLASSES.items()):
        for index in range(30):
            soundfile.write(folder / f"{kind}-{index}.wav", pluck(slope + index // 6 / 20, rng), RATE)
            rows.append(f"{kind}-{index}.wav,{label},{kind}-{index // 6},{'train' if index < 24 else 'dev'}")
    (folder / "index.csv").write_text("\n".join(rows))
    return folder


def study(data, output, *options):
    arguments = ["groups", data, "-o", output, "--quick", "--repeats", 4, "--jobs", 1, *options]
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def finished(data, tmp_path_factory):
    """A study that was killed after its first split, and then run again."""
    output = tmp_path_factory.mktemp("study")
    arguments = [TIMBREL, "study", "groups", data, "-o", output, "--quick", "--repeats", "1000", "--jobs", "1"]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not list(output.glob("work/[!.]*.npz")):
                time.sleep(0.02)
        finally:
            process.kill()
    return output, study(data, output)


def test_a_killed_study_resumes_and_fills_every_cell(finished):
    output, run = finished
    assert "kept from an earlier run" in run.stderr
    results = json.loads((output / "results.json").read_text())
    for key in ("error", "error_by_source", "error_official"):
        assert {learner: list(row) for learner, row in results[key].items()} == dict.fromkeys(
            ("LDA", "LReg", "CART", "SVM"), SUBSETS
        )
        assert results[key]["SVM"]["M"] < 0.1
    assert results["classes"] == dict.fromkeys(CLASSES, 24)
    assert results["lasso_order"]
    assert results["lasso"]["kkt_violation"] <= 1e-3
    assert not results["failures"]


def test_the_recommendation_is_the_cheapest_of_the_best_on_unheard_sources(finished):
    results = json.loads((finished[0] / "results.json").read_text())
    good, costs = results["splits"]["sources"]["SVM"]["tukey"]["as_good_as_best"], results["cpu_seconds_per_tone"]
    assert results["recommendation"]["judged_on"] == "sources"
    assert results["recommendation"]["best"] in good
    assert costs[results["recommendation"]["subset"]] == min(costs[subset] for subset in good)


def test_the_model_listens(finished):
    for label, slope in CLASSES.items():
        recognizer = timbrel.Recognizer(finished[0] / "model.onnx", sample_rate=RATE)
        events = recognizer.feed(np.pad(pluck(slope, np.random.default_rng(1)), RATE // 2)) + recognizer.flush()
        assert [event.label for event in events if event.label != "none"][-1] == label


@pytest.mark.needs("chromium", "playwright")
def test_the_report_stands_alone_in_a_browser_and_keeps_labels_as_text(finished):
    from support.browser import chromium

    with chromium("unused.wav") as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.set_content((finished[0] / "report.html").read_text())
        assert page.inner_text("h1") == "Which features tell <b>right$ and dull apart?"
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 11
    assert all(widths)
    assert all(url.startswith("data:") for url in requests)


def test_any_groups_and_unknown_sources(data, tmp_path):
    for kind in "01":
        (tmp_path / "in" / kind).mkdir(parents=True)
        for path in data.glob(f"{kind}-*.wav"):
            shutil.copy(path, tmp_path / "in" / kind)
    study(tmp_path / "in", tmp_path / "out", "--groups", "envelope,mfcc13", "--max-examples", 40)
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert list(results["error"]["SVM"]) == ["E", "mfcc13", "E+mfcc13"]
    assert results["error_by_source"] is None
    assert "60 training tones were subsampled to 40" in (tmp_path / "out/report.html").read_text()


def spoil(folder, fault):
    if fault == "unreadable":
        for name in ("0-3.wav", "1-7.wav"):
            (folder / name).write_text("not audio")
    elif fault == "few":
        (folder / "index.csv").write_text("\n".join((folder / "index.csv").read_text().splitlines()[:34]))
    elif fault == "silent":
        for path in folder.glob("*.wav"):
            soundfile.write(path, np.zeros(100), RATE)


@pytest.mark.parametrize(
    ("fault", "options", "cause"),
    [
        ("unreadable", [], r"0-3\.wav.*1-7\.wav"),
        ("few", [], "too few examples: '<b>right\\$' has 3"),
        ("silent", [], "feature group C is constant"),
        ("", ["--classes", "dull"], "only one class, 'dull'"),
        ("", ["--groups", "M"], "from 2 to 7 feature groups"),
        ("", ["--groups", "M,X"], "unknown feature group 'X'"),
    ],
)
def test_bad_input_is_named_before_any_fit(data, tmp_path, fault, options, cause):
    spoil(shutil.copytree(data, tmp_path / "in"), fault)
    with pytest.raises(timbrel.TimbrelError, match=cause):
        study(tmp_path / "in", tmp_path / "out", *options)
    assert not list(tmp_path.glob("out/**/*.*"))
