"""Makes the clip of `timbrel demo`: a tune written for it, handed from one instrument to the next.

    python -m timbrel_training.demo_clip realtime/timbrel/demo.ogg

It needs fluidsynth, mido, and Frank Wen's FluidR3 sound font (MIT; Debian's fluid-soundfont-gm).
"""

import subprocess
import tempfile
from pathlib import Path

import click
import mido
import numpy as np
import soundfile

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio

RATE = 48_000
PART_SECONDS, FADE_SECONDS, GAP_SECONDS = 2.2, 0.15, 0.45
TICKS_PER_BEAT = 480  # at MIDI's default tempo, a beat is half a second
DRUM_CHANNEL = 9
KICK, SNARE, HAT = 36, 38, 42

# Each part's General MIDI program (None for drums), and its notes as (pitch, beats).
PARTS: dict[str, tuple[int | None, list[tuple[int, float]]]] = {
    "piano": (0, [(60, 1), (64, 1), (67, 1), (72, 1.2)]),
    "guitar": (25, [(57, 1), (52, 1), (55, 1), (59, 1.2)]),
    "flute": (73, [(77, 1), (81, 1), (79, 1), (76, 1.2)]),
    "trumpet": (56, [(67, 1), (71, 1), (74, 1), (72, 1.2)]),
    "drums": (None, [(KICK, 0.5), (HAT, 0.5), (SNARE, 0.5), (HAT, 0.5), (KICK, 0.5), (KICK, 0.5), (SNARE, 1)]),
}


def render_part(program: int | None, notes: list[tuple[int, float]], font: Path) -> Floats:
    channel = DRUM_CHANNEL if program is None else 0
    track = mido.MidiTrack([mido.Message("program_change", channel=channel, program=program or 0)])
    for pitch, beats in notes:
        track.append(mido.Message("note_on", channel=channel, note=pitch, velocity=96))
        track.append(mido.Message("note_off", channel=channel, note=pitch, time=round(beats * TICKS_PER_BEAT)))
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder) / "part.mid", Path(folder) / "part.wav"
        mido.MidiFile(ticks_per_beat=TICKS_PER_BEAT, tracks=[track]).save(score)
        command = ["fluidsynth", "-niq", "-C0", "-O", "float", "-r", str(RATE), "-F", str(sound), str(font), str(score)]
        subprocess.run(command, check=True, timeout=60)
        part = read_audio(sound, RATE)[: round(PART_SECONDS * RATE)]
    fade = np.minimum(1, np.arange(len(part))[::-1] / (FADE_SECONDS * RATE))
    return 0.5 * fade * part / np.abs(part).max()


@click.command()
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--font", type=click.Path(exists=True, path_type=Path), default="/usr/share/sounds/sf2/FluidR3_GM.sf2")
def main(output: Path, font: Path) -> None:
    gap = np.zeros(round(GAP_SECONDS * RATE))
    pieces = [piece for part in PARTS.values() for piece in (render_part(*part, font), gap)]
    soundfile.write(output, np.concatenate([gap, *pieces]), RATE, format="OGG", subtype="OPUS")


if __name__ == "__main__":
    main()
