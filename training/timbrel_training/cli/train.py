"""`timbrel train`: make an SVM model from labelled recordings."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from timbrel.errors import TimbrelError
from timbrel.files import check_output
from timbrel_training.cli.options import (
    PATH,
    classes_option,
    comma_separated,
    label_map_option,
    noise_option,
    rooms_option,
)
from timbrel_training.corpora.index import TRAIN, LabelMap, read_sounds
from timbrel_training.corpora.singing import read_singing
from timbrel_training.corpora.tones import read_tones

if TYPE_CHECKING:
    from timbrel_training.svm.publishing import Trained
    from timbrel_training.svm.recipe import Recipe


def _recipe_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.argument("data", type=PATH),
        click.option("-o", "--output", required=True, type=PATH, help="The .onnx file. Its card is written beside it."),
        label_map_option,
        rooms_option,
        noise_option,
        click.option("--groups", callback=comma_separated, help="Feature groups, with commas between them."),
        click.option("--copies", type=click.IntRange(0, 200), help="Augmented copies of each recording."),
        click.option("--max-rows", type=click.IntRange(300, 50_000), help="Rows for the SVM; all rows calibrate it."),
        click.option("--max-vectors", type=click.IntRange(16, 10_000), help="Refit an SVM that has more than these."),
        click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one for each core]"),
        click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True),
    )
    for option in reversed(options):
        function = option(function)
    return function


def _check_output(output: Path) -> None:
    if output.suffix.lower() != ".onnx":
        raise TimbrelError(f"cannot write {output}: a model's name must end in .onnx")
    check_output(output)


def _recipe(groups: list[str], rooms: Path | None, noise: Path | None, jobs: int | None, **others: Any) -> Recipe:
    from timbrel_training.svm.recipe import Recipe

    return Recipe(
        groups=tuple(groups) or None,
        rooms=tuple(read_sounds(rooms, TRAIN)) if rooms else (),
        noises=tuple(read_sounds(noise, TRAIN)) if noise else (),
        jobs=jobs or -1,
        **others,
    )


def _finish(trained: Trained) -> None:
    click.echo(f"Single rows of held-out recordings: {trained.validation.accuracy:.1%} right")
    for score in trained.scores:
        click.echo(f"Dev split, {score.title}: {score['accuracy']:.1%} right")
    click.echo(f"Wrote {trained.model} and {trained.card}. Try: timbrel listen --model {trained.model}")


@click.group()
def command() -> None:
    """Train a model on your recordings. Where their index has a split column, only `train` rows are learnt."""


@command.command()
@_recipe_options
@classes_option
def instruments(data: Path, output: Path, label_map: LabelMap | None, classes: list[str], **options: Any) -> None:
    """From tones: a CSV index, or one folder for each class."""
    _check_output(output)
    tones = read_tones(data, classes=classes, label_map=label_map)
    from timbrel_training.svm.instruments import train_instruments

    _finish(train_instruments(tones, output, _recipe(**options)))


@command.command()
@_recipe_options
def phonemes(data: Path, output: Path, label_map: LabelMap | None, **options: Any) -> None:
    """From singing: audio files beside HTK .lab, TextGrid or Audacity labels."""
    _check_output(output)
    takes = read_singing(data, label_map=label_map)
    from timbrel_training.svm.phonemes import train_phonemes

    _finish(train_phonemes(takes, output, _recipe(**options)))
