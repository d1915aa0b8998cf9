"""Render General MIDI sound fonts into a folder of single tones, laid out like a recorded one.

Run as `python -m timbrel_training.neural.instruments.fonts OUTPUT FONT...`. Each font is one more source.
"""

import csv
import random
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import mido
import numpy as np
import soundfile
import soxr

from timbrel.arrays import Floats
from timbrel.features.waveform import Waveform
from timbrel.labels import NONE, VOICE

RENDER_RATE = 32000
NOTE_SECONDS = 1.6
SLOT_SECONDS = 2.0
DRUM_CHANNEL = 9
ALL_SOUND_OFF = 120
OPUS_40_KBIT = 0.865

# label: {program: (lowest key, highest key, step)}. Instruments with few recorded sources are sampled more densely.
PROGRAMS = {
    "piano": {0: (28, 100, 4), 1: (33, 96, 9)},
    "guitar": dict.fromkeys((24, 25), (40, 80, 4)) | dict.fromkeys((26, 27, 29, 30), (40, 82, 6)),
    "bass": dict.fromkeys((32, 33, 34), (28, 55, 4)) | dict.fromkeys((35, 36), (28, 55, 6)),
    "violin": {40: (55, 96, 2), 110: (56, 90, 4)},
    "cello": {42: (36, 76, 2)},
    "flute": {73: (60, 96, 2), 72: (76, 98, 6)},
    "clarinet": {71: (50, 91, 2)},
    "saxophone": {64: (56, 86, 4), 65: (49, 80, 3), 66: (44, 76, 3), 67: (37, 68, 4)},
    "trumpet": {56: (54, 86, 2), 59: (57, 82, 6)},
    "trombone": {57: (38, 74, 2)},
    "organ": {19: (36, 90, 4)} | dict.fromkeys((16, 17, 18, 20), (40, 88, 8)),
    VOICE: dict.fromkeys((52, 53), (50, 82, 6)),
    NONE: dict.fromkeys((122, 123, 124, 125, 126), (54, 66, 12)),  # waves, birds, a telephone, a helicopter, applause
}
DRUM_KEYS = (35, 36, 37, 38, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 55, 57, 59)


@dataclass(frozen=True)
class Key:
    label: str
    program: int
    key: int


def keys_to_render(*, kit: bool, rng: random.Random) -> Iterator[Key]:
    yield from (Key("drums", 0, key) for key in DRUM_KEYS)
    if kit:
        return
    for label, programs in PROGRAMS.items():
        for program, (low, high, step) in programs.items():
            yield from (Key(label, program, key) for key in range(low + rng.randrange(step), high + 1, step))


def write_midi(path: Path, keys: list[Key], *, kit: bool, rng: random.Random) -> None:
    ticks = 1000  # a second, at the default two beats a second
    track = mido.MidiTrack()
    for note in keys:
        channel = DRUM_CHANNEL if note.label == "drums" and not kit else 0
        rest = round((SLOT_SECONDS - NOTE_SECONDS) * ticks)
        track += [
            mido.Message("program_change", channel=channel, program=note.program),
            mido.Message("note_on", channel=channel, note=note.key, velocity=rng.randint(50, 124)),
            mido.Message("note_off", channel=channel, note=note.key, time=round(NOTE_SECONDS * ticks)),
            mido.Message("control_change", channel=channel, control=ALL_SOUND_OFF, time=rest // 2),
            mido.Message("control_change", channel=channel, control=ALL_SOUND_OFF, time=rest // 2),
        ]
    mido.MidiFile(ticks_per_beat=ticks // 2, tracks=[track]).save(path)


def synthesise(font: Path, midi: Path, seconds: float) -> Floats:
    """Play a SoundFont with FluidSynth, or a patch set (its `.cfg`) with WildMidi."""
    if font.suffix == ".cfg":
        wave = midi.with_suffix(".wav")
        command: list[str | Path] = ["wildmidi", "-c", font, "-r", str(RENDER_RATE), "-o", wave, midi]
        subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
        return np.asarray(soundfile.read(wave, dtype="float32")[0][:, 0])
    command = ["fluidsynth", "-niq", "-R0", "-C0", f"-r{RENDER_RATE}", "-Traw", "-Ofloat", "-F-", font, midi]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as synth:
        assert synth.stdout
        data = synth.stdout.read(round(seconds * RENDER_RATE) * 8)  # bounded, as it can render for ever
        synth.kill()
    return np.frombuffer(data, np.float32).reshape(-1, 2)[:, 0]


def write_opus(path: Path, samples: Floats) -> None:
    """In the codec of the recorded data, so that the codec is no cue."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scaled = samples * (0.7 / np.abs(samples).max())
    soundfile.write(path, scaled, Waveform.sample_rate, format="OGG", subtype="OPUS", compression_level=OPUS_40_KBIT)


def write_index(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as index:
        writer = csv.DictWriter(index, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def render_font(font: Path, output: Path, *, kit: bool) -> Iterator[dict[str, object]]:
    """Write the font's tones under `output`, and yield their index rows."""
    source = font.stem.lower()
    rng = random.Random(source)
    keys = list(keys_to_render(kit=kit, rng=rng))
    with tempfile.TemporaryDirectory() as folder:
        midi = Path(folder, "keys.mid")
        write_midi(midi, keys, kit=kit, rng=rng)
        audio = soxr.resample(synthesise(font, midi, len(keys) * SLOT_SECONDS), RENDER_RATE, Waveform.sample_rate)
    for slot, note in enumerate(keys):
        tone = audio[round(slot * SLOT_SECONDS * Waveform.sample_rate) :][: round(NOTE_SECONDS * Waveform.sample_rate)]
        peak = np.abs(tone).max(initial=0)
        if peak < 1e-3:  # the font lacks this key
            continue
        path = f"{source}/{note.label}-{note.program}-{note.key}.opus"
        write_opus(output / path, tone[: np.flatnonzero(np.abs(tone) > peak * 1e-3)[-1] + 1])
        midi_key = "" if note.label == "drums" else note.key
        yield {"path": path, "instrument": note.label, "kind": note.program, "source": source, "midi": midi_key}


@click.command(help=__doc__)
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
@click.argument("fonts", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--kit", "kits", multiple=True, type=click.Path(exists=True, path_type=Path), help="A font of drums only."
)
def command(output: Path, fonts: tuple[Path, ...], kits: tuple[Path, ...]) -> None:
    rows = [row for font in (*fonts, *kits) for row in render_font(font, output, kit=font in kits)]
    write_index(output / "tones.csv", rows)


if __name__ == "__main__":
    command()
