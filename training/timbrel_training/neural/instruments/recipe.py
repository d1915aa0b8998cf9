"""Train the `instruments` network on DATA and EXTRAS, and write it as a model.

DATA holds tones, performances, rooms, noise, singing and speech. EXTRAS is the output of the `fonts` and `takes`
modules. A run that is stopped goes on from the checkpoint beside its output.
"""

import logging
from pathlib import Path

import click
import torch

from timbrel.files import check_output
from timbrel.recognize.model import Model, load_model
from timbrel_training.corpora.tones import read_tones
from timbrel_training.evaluation.tones import score_performances, score_tones
from timbrel_training.neural.instruments.material import FOLDS, Sound, read_sounds, rotate
from timbrel_training.neural.instruments.network import SIZES, InstrumentNetwork
from timbrel_training.neural.instruments.shipping import export
from timbrel_training.neural.instruments.training import make_scenes, train
from timbrel_training.neural.loop import Budget, best_device

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def score_held_out(model: Model, data: Path, held: list[Sound]) -> str:
    """Tables for the sources in DATA that the model has never heard."""
    sources, tables = {(sound.label, sound.source) for sound in held}, []
    for folder, score in (("tones", score_tones), ("performances", score_performances)):
        if unheard := [tone for tone in read_tones(data / folder) if (tone.label, tone.source) in sources]:
            tables.append(score(model, unheard).to_markdown())
    return "\n\n".join(tables)


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.argument("extras", type=FOLDER)
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="MODEL.onnx")
@click.option("--size", type=click.Choice(list(SIZES)), default="small", show_default=True)
@click.option("--steps", default=20000, show_default=True)
@click.option("--rows", default=16, show_default=True, help="Scenes of 4 s in a batch.")
@click.option("--uses", default=4, show_default=True, help="How often a scene is heard; 1 suits a GPU.")
@click.option("--pieces", default=240, show_default=True, help="Phrases to compose for each label.")
@click.option("--fold", type=click.IntRange(0, FOLDS - 1), help="Leave out this share of the recorded sources.")
def command(
    data: Path, extras: Path, output: Path, size: str, steps: int, rows: int, uses: int, pieces: int, fold: int | None
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    check_output(output)
    torch.set_flush_denormal(True)  # dying echoes would slow a CPU
    sounds = read_sounds(data, extras)
    if fold is not None:
        sounds, held = rotate(sounds, fold)
        click.echo(f"Left out: {', '.join(sorted({sound.source for sound in held}))}")
    scenes = make_scenes(sounds, best_device(), pieces=pieces, seed=0)
    network = InstrumentNetwork(size)
    train(network, scenes, Budget(steps=steps), output.with_suffix(".pt"), rows=rows, uses=uses)
    export(network, output)
    if fold is not None:
        click.echo(score_held_out(load_model(output), data, held))


if __name__ == "__main__":
    command()
