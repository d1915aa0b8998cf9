"""How the shipped `instruments` network behaves. Its accuracy is measured by `timbrel evaluate`, not here."""

import hashlib
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import timbrel
from support.singer import spoken
from timbrel.audio.resample import resample
from timbrel.features.embedding import GROUP_NETWORK
from timbrel.features.registry import group_class
from timbrel.recognize.model import load_model
from timbrel.recognize.posteriors import PosteriorStream
from timbrel.timeline import lanes_from_events, shares

RATE = 16000
FONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
PROGRAMS = {"piano": (0, 0), "bass": (33, -24), "violin": (40, 12), "flute": (73, 12), "trumpet": (56, 0)}
TUNE = (60, 64, 67, 65, 62, 69, 67, 60)
needs_synth = pytest.mark.needs("fluidsynth", "mido")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Three seconds of a tune on the named instrument."""
    import mido

    if not FONT.exists():
        pytest.skip("fluid-soundfont-gm is not installed")
    track = mido.MidiTrack()
    for program, shift in PROGRAMS.values():
        track.append(mido.Message("program_change", program=program))
        for key in TUNE:
            track += [mido.Message("note_on", note=key + shift), mido.Message("note_off", note=key + shift, time=360)]
        track.append(mido.Message("control_change", control=120, time=960))
    folder = tmp_path_factory.mktemp("tunes")
    mido.MidiFile(tracks=[track]).save(folder / "a.mid")
    command = ["fluidsynth", "-niq", f"-r{RATE}", "-Traw", "-Ofloat", "-F", folder / "a.raw", FONT, folder / "a.mid"]
    subprocess.run(command, check=True, timeout=120)
    audio = np.fromfile(folder / "a.raw", np.float32)[::2]

    @cache
    def tune(name):
        part = audio[list(PROGRAMS).index(name) * 4 * RATE :][: 3 * RATE]
        return part * (0.05 / part.std())

    return tune


def listen(audio, rate=RATE):
    """Each event, with the time at which it came out."""
    recognizer, chunk = timbrel.Recognizer(sample_rate=rate), rate // 50
    ends = range(chunk, len(audio) + chunk, chunk)
    timed = [(event, end / rate) for end in ends for event in recognizer.feed(audio[end - chunk : end])]
    return timed + [(event, len(audio) / rate) for event in recognizer.flush()]


def heard(audio, rate=RATE):
    return shares(lanes_from_events([event for event, _ in listen(audio, rate)], len(audio) / rate))


@needs_synth
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_tune_is_named_within_250_ms_and_silence_ends_it(played, name):
    events = listen(np.pad(played(name), RATE))
    assert [event.label for event, _ in events] == ["none", name, "none"]
    assert events[1][1] <= 1.25


@needs_synth
def test_level_offset_and_sample_rate_change_nothing(played):
    tune = played("violin")
    for audio, rate in ((tune / 100, RATE), (tune + 0.2, RATE), (resample(tune, RATE, 8000), 8000)):
        assert heard(audio, rate)["violin"] > 0.85


@needs_synth
def test_a_change_of_instrument_shows_within_700_ms(played):
    events = listen(np.concatenate([played("piano"), played("trumpet")]))
    assert 3 < next(came for event, came in events if event.label == "trumpet") <= 3.7


@needs_synth
def test_both_of_a_duet_are_heard(played):
    found = heard(played("bass") + played("flute"))
    assert {label for label, share in found.items() if share > 0.5} == {"bass", "flute"}


@pytest.mark.needs("espeak-ng")
def test_speech_is_voice():
    assert heard(spoken("paper boats along the drain", speed=150))["voice"] > 0.8


@pytest.mark.parametrize(("hiss", "hum"), [(0, 0), (1e-4, 0), (0.2, 0), (1e-3, 0.02)])
def test_silence_hiss_and_hum_are_none(hiss, hum):
    time = np.arange(4 * RATE) / RATE
    audio = hiss * np.random.default_rng(0).standard_normal(len(time)) + hum * np.sin(2 * np.pi * 50 * time)
    assert heard(audio.astype(np.float32)) == {"none": 1}


def test_any_chunking_gives_the_same_scores():
    rng = np.random.default_rng(0)
    time = np.arange(3 * 44100) / 44100
    audio = (np.sin(2000 * time * (1 + time)) * (time % 1) + rng.normal(0, 0.01, len(time))).astype(np.float32)
    whole, parted = PosteriorStream("instruments", 44100), PosteriorStream("instruments", 44100)
    parts = [parted.feed(part) for part in np.split(audio, np.sort(rng.integers(len(audio), size=60)))]
    assert np.concatenate(parts) == pytest.approx(whole.feed(audio), abs=1e-3)


def test_the_file_is_small():
    assert load_model("instruments").path.stat().st_size < 5e6


def test_the_embedding_group_ignores_level_and_tells_tones_apart():
    group = group_class("embedding")(hop=52920)
    time = np.arange(group.window) / group.sample_rate
    held, other = np.sign(np.sin(1400 * time)), np.sign(np.sin(1500 * time))
    plucked = np.sin(1400 * time) * np.exp(-6 * time)
    rows = group.step(np.array([held, held / 50, other, plucked, 0 * time], np.float32))
    distances = np.linalg.norm(rows - rows[0], axis=1)
    assert distances[1] < 1e-2 < distances[2] < distances[3] < np.inf


def test_the_embedding_groups_weights_never_change():
    """Users' models of that group would open, and give other answers."""
    assert hashlib.sha256(GROUP_NETWORK.read_bytes()).hexdigest().startswith("c8cce56db86356b0")
