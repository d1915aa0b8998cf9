"""The phoneme networks' recipe, and fine-tuning."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
import soundfile

torch = pytest.importorskip("torch")

from support.command import assert_refused  # noqa: E402
from support.singer import Recording  # noqa: E402
from timbrel.formats.spans import Span, write_spans  # noqa: E402
from timbrel.labels import PHONE_LABELS  # noqa: E402
from timbrel.lyrics.text import parse_lyrics  # noqa: E402
from timbrel.recognize.model import load_model  # noqa: E402
from timbrel.recognize.posteriors import PosteriorStream  # noqa: E402
from timbrel_training.neural.phonemes import network, recipe  # noqa: E402
from timbrel_training.neural.phonemes.labelling import corrected_targets  # noqa: E402
from timbrel_training.neural.phonemes.material import Labelled, Material, span_targets  # noqa: E402
from timbrel_training.neural.phonemes.shipping import load_network, save_network  # noqa: E402
from timbrel_training.neural.phonemes.tape import Tape  # noqa: E402
from timbrel_training.neural.phonemes.transcripts import Transcript  # noqa: E402

WORDS = "see saw sea ease eyes ass ah he is us"
CPU = torch.device("cpu")
BANDS = {"AA": (700, 1200), "IY": (2200, 3000), "S": (5000, 7000)}


def babble(seconds, seed=0):
    """Each phone is noise in a band of its own."""
    rng = np.random.default_rng(seed)
    hertz = np.fft.rfftfreq(3200, 1 / 16000)
    labels = rng.choice([*BANDS, "none"], seconds * 5)
    pieces = []
    for label in labels:
        low, high = BANDS.get(label, (0, 0))
        pieces.append(np.fft.irfft(np.fft.rfft(rng.normal(size=3200)) * ((hertz > low) & (hertz < high))))
    return 0.3 * np.concatenate(pieces).astype(np.float32), [Span(i / 5, i / 5 + 0.2, x) for i, x in enumerate(labels)]


def labelled(seconds, seed=0):
    audio, spans = babble(seconds, seed)
    return Labelled(audio, span_targets(spans, audio))


def posteriors(model, audio, chunk=10**9):
    stream = PosteriorStream(load_model(model), 16000)
    return np.concatenate([*(stream.feed(audio[i : i + chunk]) for i in range(0, len(audio), chunk)), stream.flush()])


@pytest.mark.parametrize("sung", [False, True])
def test_labels_stay_with_their_sounds_when_cut_sped_up_and_sung(sung):
    torch.manual_seed(0)
    tape = Tape.of([labelled(30)], CPU)
    audio, targets = (tape.sung(0.01, np.random.default_rng(0)) if sung else tape).cut(4, 500, (-1, 1))
    peaks = 50 * torch.fft.rfft(audio.view(4, 500, 320) * torch.hann_window(320)).abs().argmax(-1)
    for label, (low, high) in BANDS.items():
        heard = peaks[targets.argmax(-1) == PHONE_LABELS.index(label)]
        assert ((heard > 0.7 * low) & (heard < 1.35 * high)).float().mean() > 0.85


def test_words_correct_the_posteriors_only_where_they_fit():
    said = ["none"] * 20 + ["B"] * 4 + ["OW"] * 20 + ["D"] * 4 + ["none"] * 20
    heard = np.where(np.equal.outer(said, PHONE_LABELS), 0.8, 0.001)
    heard[44:48, PHONE_LABELS.index("T")] = 0.16
    priors = [1 / 40] * 40
    right, _ = corrected_targets(heard, priors, parse_lyrics("boat", "en"))
    assert PHONE_LABELS[right[46].argmax()] == "T"
    wrong, trust = corrected_targets(heard, priors, parse_lyrics("fishing", "en"))
    assert not trust.any()
    np.testing.assert_allclose(wrong, heard)


def test_the_recipe_learns_and_its_files_match_the_networks(tmp_path, monkeypatch):
    small = network.Shape("", 80, 64, 1)
    strided = replace(small, stride=2)
    monkeypatch.setattr(network.PhonemeNetwork, "load_whisper", lambda self, home: None)
    monkeypatch.setattr(recipe, "transcribe", lambda pieces, *_: dict.fromkeys(pieces, Transcript("en", WORDS)))
    monkeypatch.setattr(recipe, "EXAMPLES", 4)
    material = Material(singing=[labelled(30)], speech=[labelled(30, 1)], songs={"song": babble(12, 2)[0]})
    settings = recipe.Settings(
        two_sided=small, streaming=strided, sung_hours=0.01, two_sided_rate=4e-3, streaming_rate=4e-3
    )
    settings = replace(settings, two_sided_steps=(90, 10), streaming_steps=100, batch_size=2)
    recipe.Recipe(material, tmp_path, settings).run()
    assert np.load(tmp_path / "songs.npz")["song"].shape == (600, len(PHONE_LABELS))

    test = labelled(8, 3)
    for name, stage, original in (
        ("phonemes-align", "two-sided-2", network.TwoSidedNetwork(small).eval()),
        ("phonemes", "streaming", network.StreamingNetwork(strided).eval()),
    ):
        original.load_state_dict(torch.load(tmp_path / f"{stage}.pt")["network"])
        heard = posteriors(tmp_path / f"{name}.onnx", test.audio)
        assert np.mean(heard.argmax(-1) == test.targets[::2].argmax(-1)) > 0.6
        with torch.no_grad():
            expected = original.logits(torch.from_numpy(test.audio).view(1, -1, 320))[0, original.lookahead :]
        assert np.mean(heard[: len(expected)].argmax(-1) == expected.argmax(-1).numpy()) > 0.9


def test_the_streaming_network_gives_the_same_bits_for_any_chunks():
    audio = babble(4)[0]
    whole = posteriors("phonemes", audio)
    for chunk in (320, 777, 4096):
        np.testing.assert_array_equal(posteriors("phonemes", audio, chunk), whole)


@pytest.mark.needs("espeak-ng")
@pytest.mark.parametrize("name", ["phonemes", "phonemes-align"])
def test_a_shipped_file_loads_back_as_its_network(name):
    audio = Recording(3).sing(0.2, "paper boats along").audio
    loaded = load_network(load_model(name))
    with torch.no_grad():
        expected = loaded.logits(torch.from_numpy(audio).view(1, -1, 320))[0, loaded.lookahead :].softmax(-1).numpy()
    assert np.abs(posteriors(name, audio)[: len(expected)] - expected).max(-1).mean() < 0.04


def test_a_file_of_single_frames_and_no_blend_still_loads_back(tmp_path):
    """The layout of streaming networks in format 1."""
    torch.manual_seed(0)
    original = network.StreamingNetwork(replace(network.TINY, stride=1), network.Reach(3, 32, 1)).eval()
    for name, weight in original.named_parameters():  # the exporter would merge those that start out equal
        weight.data += 0.002 * torch.randn_like(weight) * (name != "distance_weights")
    frames = torch.from_numpy(babble(2)[0]).view(2, -1, 320)
    save_network(original, tmp_path / "m.onnx", examples=frames, summary="")
    stored = onnx.load(tmp_path / "m.onnx")
    for tensor in stored.graph.initializer:
        tensor.name = tensor.name.replace("distance_weights", "zeros")
    for node in stored.graph.node:
        node.input[:] = [name.replace("distance_weights", "zeros") for name in node.input]
    onnx.save(stored, tmp_path / "m.onnx")
    loaded = load_network(load_model(tmp_path / "m.onnx"))
    assert (loaded.shape, loaded.reach) == (original.shape, original.reach)
    assert loaded.logits(frames).detach().numpy() == pytest.approx(original.logits(frames).detach().numpy(), abs=0.1)


def test_fine_tuning_moves_a_model_towards_the_users_labels(tmp_path, timbrel_cli):
    (tmp_path / "mine").mkdir()
    audio, spans = babble(20)
    soundfile.write(tmp_path / "mine/take.wav", audio, 16000)
    write_spans(tmp_path / "mine/take.lab", spans)
    output = tmp_path / "mine.onnx"
    done = timbrel_cli("finetune", tmp_path / "mine", "-o", output, "--model=phonemes", "--steps=12", "--batch-size=1")
    assert done.returncode == 0, done.stderr
    test = labelled(8, 3)
    before, after = (
        -(test.targets[::2] * np.log(posteriors(m, test.audio))).sum(-1).mean() for m in ("phonemes", output)
    )
    assert after < 0.9 * before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine", "mine.onnx"]


def test_fine_tuning_refuses_a_model_that_is_no_network(tmp_path, timbrel_cli):
    assert_refused(timbrel_cli("finetune", tmp_path, "-o", tmp_path / "m.onnx", "--model=phonemes-svm"), "networks")
