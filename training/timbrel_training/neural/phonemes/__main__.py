"""Train `phonemes` and `phonemes-align` from the start."""

import logging
from pathlib import Path

import click
import torch

from timbrel_training.neural.phonemes import debian_music
from timbrel_training.neural.phonemes.material import read_material
from timbrel_training.neural.phonemes.recipe import Recipe, Settings


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--whisper-home", default="openai", help="The Hugging Face account, or a folder, with Whisper's weights.")
@click.option("--scale", default=1, type=click.IntRange(1), help="Multiplies the batch, the steps and the material.")
def main(data: Path, work: Path, whisper_home: str, scale: int) -> None:
    """Train on the corpora in DATA, and leave both models in WORK. Run it again to go on from where it stopped."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("timbrel_training").setLevel(logging.INFO)
    torch.set_flush_denormal(True)  # dying echoes would slow a CPU
    music = work / "debian-music"
    if not music.exists():
        debian_music.collect(work / "collecting")
        (work / "collecting").rename(music)
    Recipe(read_material(data, music), work, Settings(whisper_home=whisper_home).scaled(scale)).run()


main()
