"""Train `phonemes` and `phonemes-align` from the start."""

import logging
from pathlib import Path

import click

from timbrel_training.neural.phonemes import debian_audio
from timbrel_training.neural.phonemes.material import read_material
from timbrel_training.neural.phonemes.recipe import Recipe, Settings


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--whisper-home", default="openai", help="The Hugging Face account, or a folder, with Whisper's weights.")
def main(data: Path, work: Path, whisper_home: str) -> None:
    """Train on the corpora in DATA, and leave both models in WORK. Run it again to go on from where it stopped."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("timbrel_training").setLevel(logging.INFO)
    extra = work / "debian-audio"
    if not extra.exists():
        debian_audio.collect(work / "collecting")
        (work / "collecting").rename(extra)
    Recipe(read_material(data, extra), work, Settings(whisper_home=whisper_home)).run()


main()
