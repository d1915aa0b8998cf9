"""The recipe of the `instruments` network, at a tiny size."""

import csv
import random
from pathlib import Path

import numpy as np
import pytest
import soundfile

torch = pytest.importorskip("torch")

from click.testing import CliRunner  # noqa: E402

from timbrel.features.pitch import yin  # noqa: E402
from timbrel.labels import INSTRUMENT_LABELS  # noqa: E402
from timbrel.recognize.model import Model  # noqa: E402
from timbrel_training.neural.bank import SAMPLE_RATE, Bank  # noqa: E402
from timbrel_training.neural.instruments import fonts, recipe, spectra  # noqa: E402
from timbrel_training.neural.instruments.composer import PHRASE_SECONDS, Note, players  # noqa: E402
from timbrel_training.neural.instruments.material import FOLDS, Sound, read_sounds, rotate  # noqa: E402
from timbrel_training.neural.instruments.network import InstrumentNetwork  # noqa: E402
from timbrel_training.neural.instruments.sampler import play  # noqa: E402
from timbrel_training.neural.instruments.training import make_scenes  # noqa: E402

CPU = torch.device("cpu")
FONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")


def sine(midi, seconds=1.5):
    return np.sin(2 * np.pi * 440 * 2 ** ((midi - 69) / 12) * np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE, dtype="f")


def tone(label, source, midi):
    return Sound("tone", label, source, sine(midi), midi=None if label == "drums" else midi)


def pitch(samples):
    return 69 + 12 * np.log2(yin(np.array(samples[None, :1024]), SAMPLE_RATE)[0][0] / 440)


@pytest.mark.parametrize(("window", "rows"), [(spectra.LONG, 2), (spectra.SHORT, 4)])
def test_the_two_step_transform_is_a_fourier_transform(window, rows):
    samples = np.random.default_rng(0).normal(size=spectra.OVERLAP + spectra.FRAME).astype(np.float32)
    module = spectra.Spectra(window, rows)
    newest = module(torch.tensor(samples).view(1, -1, spectra.BLOCK), torch.zeros(1, 1, dtype=int))[
        0, 0, -spectra.BANDS :
    ]
    power = np.abs(np.fft.fft(samples[-window:] * np.hanning(window + 1)[:-1] * 400 / window)) ** 2
    bins = np.arange(window // 32)[:, None] + window // 32 * np.arange(17)
    assert newest.numpy() == pytest.approx(np.log10(power[bins.ravel()] @ module.filters.numpy() + 1e-14), abs=1e-3)


def test_the_sampler_plays_a_note_at_its_time_and_pitch():
    [audio] = play([[Note(0, start=0.5, length=0.5, shift=3)]], Bank([sine(60)], CPU), 2).numpy()
    assert not audio[:8000].any()
    assert pitch(audio[9000:]) == pytest.approx(63, abs=0.05)
    assert np.abs(audio[20000:]).max() < 1e-3


@pytest.mark.parametrize("label", INSTRUMENT_LABELS[:-1])
def test_every_score_can_be_played_on_its_instrument(label):
    [player] = players([tone(label, "a", midi) for midi in (55, 60, 64)], random.Random(0))
    for _ in range(50):
        for note in player.phrase() + player.single():
            assert 0 <= note.start < PHRASE_SECONDS
            assert abs(note.shift) <= 4.5


def test_a_large_source_plays_no_more_than_another():
    tones = [tone("flute", source, 60) for source in ["large"] * 90 + ["small"] * 30]
    large, small = players(tones, random.Random(0)).values()
    assert large == pytest.approx(small)


def test_each_recorded_source_is_held_out_whole_and_once():
    sounds = [tone(label, f"{label}{n}", midi) for label in ("flute", "piano") for n in range(4) for midi in (60, 62)]
    splits = [rotate([*sounds, Sound("font", "flute", "font", sine(60))], fold) for fold in range(FOLDS)]
    assert sorted(sound.source for _, held in splits for sound in held) == [sound.source for sound in sounds]
    for kept, held in splits:
        assert not {sound.source for sound in kept} & {sound.source for sound in held}


def test_a_scenes_targets_say_what_sounds_in_it():
    sounds = [tone("bass", "a", 45), tone("flute", "b", 93)]
    frames, targets = make_scenes(sounds, CPU, pieces=3, seed=0).batch(24)
    power = torch.fft.rfft(frames * torch.hann_window(spectra.FRAME)).abs().square()
    high = power[..., 50:100].sum(-1) > power[..., 2:12].sum(-1)
    bass, flute, none = (targets[..., INSTRUMENT_LABELS.index(label)] > 0 for label in ("bass", "flute", "none"))
    assert high[flute & ~bass].float().mean() > 0.6
    assert high[bass & ~flute].float().mean() < 0.2
    assert (bass & flute).any()
    assert (none == ~(bass | flute)).all()


def write_corpus(folder, index, rows):
    for number, row in enumerate(rows):
        row["path"] = f"{index}{number}.opus"
        fonts.write_opus(folder / row["path"], sine(60 + number))
    fonts.write_index(folder / f"{index}.csv", rows)


def test_the_recipe_trains_on_the_train_split_and_exports_what_it_trained(tmp_path):
    row = {"instrument": "flute", "source": "seen", "midi": 60, "split": "train"}
    for name in ("tones", "performances", "rooms", "singing"):
        write_corpus(tmp_path / name, name, [row | {}, row | {"source": "unseen", "split": "dev"}])
    write_corpus(tmp_path / "noise", "noise", [{"split": "train"}])
    for name in ("tones", "takes"):
        write_corpus(tmp_path / "extras", name, [row | {"instrument": "cello"}])
    assert "unseen" not in {sound.source for sound in read_sounds(tmp_path, tmp_path / "extras")}

    arguments = [tmp_path, tmp_path / "extras", "-o", tmp_path / "m.onnx", "--steps", 3, "--rows", 2, "--pieces", 1]
    CliRunner().invoke(recipe.command, list(map(str, arguments)), catch_exceptions=False)
    network, model = InstrumentNetwork().eval(), Model(tmp_path / "m.onnx")
    network.load_state_dict(torch.load(tmp_path / "m.pt")["network"])
    frames = torch.randn(3, 12, spectra.FRAME) * 0.1
    first, state = model.run(frames[:, :1].numpy(), model.new_state(3))
    rest, _ = model.run(frames[:, 1:].numpy(), state)
    expected = network(frames, *network.new_state(3).values())[0].sigmoid().detach().numpy()
    assert np.concatenate([first, rest], 1) == pytest.approx(expected, abs=2e-3)


@pytest.mark.needs("fluidsynth")
@pytest.mark.skipif(not FONT.exists(), reason="fluid-soundfont-gm is not installed")
def test_a_fonts_tones_have_the_pitch_that_the_index_says(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "PROGRAMS", {"clarinet": {71: (55, 75, 7)}})
    monkeypatch.setattr(fonts, "DRUM_KEYS", (38,))
    CliRunner().invoke(fonts.command, [str(tmp_path), str(FONT)], catch_exceptions=False)
    drum, *rows = csv.DictReader((tmp_path / "tones.csv").read_text().splitlines())
    assert (drum["instrument"], len(rows)) == ("drums", 3)
    for row in rows:
        samples, _ = soundfile.read(tmp_path / row["path"], dtype="float32")
        assert pitch(samples[4000:]) == pytest.approx(int(row["midi"]), abs=0.3)
