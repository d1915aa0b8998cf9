"""Gather noises and short performances from Debian's scratch, tuxpaint-stamps-default and sonic-pi-samples packages.

Run as `python -m timbrel_training.neural.instruments.takes OUTPUT`. The labels follow the files' names.
"""

from collections.abc import Iterator
from pathlib import Path

import click

from timbrel.audio.file import read_audio
from timbrel.audio.folder import AUDIO_SUFFIXES
from timbrel.labels import NONE, VOICE
from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.instruments.fonts import write_index, write_opus

LONGEST = 15  # seconds
# folder: {label: patterns}
FILES = {
    "scratch/Media/Sounds": {
        NONE: ("Animal/*", "Effects/[!B]*", "Effects/Bu*", "Human/[BCF]*", "Human/S[ln]*", "Electronic/[AD]*"),
        VOICE: ("Vocals/[!B]*",),
        "drums": ("Music Loops/DrumSet*", "Percussion/*Cymbal*", "Percussion/DrumBuzz*"),
        "guitar": ("Music Loops/GuitarChords*", "Instruments/GuitarStrum*"),
        "trumpet": ("Instruments/Trumpet*",),
    },
    "tuxpaint/stamps": {
        NONE: ("animals/**/*", "household/**/*", "vehicles/**/*", "naturalforces/*"),
        "cello": ("hobbies/music/**/cello*",),
        "violin": ("hobbies/music/**/violin*",),
        "drums": ("hobbies/music/**/drum*", "hobbies/music/**/cymbal*"),
    },
    "sonic-pi/samples": {
        NONE: ("loop_3d_printer*", "vinyl_hiss*", "perc_door*", "perc_till*", "perc_sw*", "misc_crow*", "misc_burp*"),
        "drums": ("loop_amen_full*", "loop_breakbeat*", "drum_[bhrst]*", "drum_cymbal*"),
        "guitar": ("guit_*",),
    },
}


def gather(share: Path, output: Path) -> Iterator[dict[str, object]]:
    """Write the takes under `output`, and yield their index rows."""
    for folder, labels in FILES.items():
        source = folder.partition("/")[0]
        for label, patterns in labels.items():
            found = {path for pattern in patterns for path in (share / folder).glob(pattern)}
            # Beside each of Tux Paint's sounds lie spoken descriptions of it.
            paths = sorted(path for path in found if path.suffix in AUDIO_SUFFIXES and "_desc" not in path.name)
            if not paths:
                raise click.ClickException(f"{share / folder} has no sounds for {label}: is its package installed?")
            for number, path in enumerate(paths):
                name = f"{source}/{label}-{number}.opus"
                samples = read_audio(path, SAMPLE_RATE)[: LONGEST * SAMPLE_RATE]
                if samples.any():
                    write_opus(output / name, samples)
                    yield {"path": name, "instrument": label, "source": name if label == NONE else source}


@click.command(help=__doc__)
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
@click.option("--share", default="/usr/share", type=click.Path(exists=True, path_type=Path), show_default=True)
def command(output: Path, share: Path) -> None:
    write_index(output / "takes.csv", list(gather(share, output)))


if __name__ == "__main__":
    command()
