"""The recipes of the shipped SVMs: `python -m timbrel_training.svm.shipped NAME DATA`.

DATA holds the folders tones, performances, singing, speech, rooms and noise.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from timbrel.labels import INSTRUMENTS, VOICE
from timbrel.recognize.model import MODEL_FILE, MODELS_FOLDER, load_model
from timbrel_training.cards import write_card
from timbrel_training.cli.options import PATH
from timbrel_training.corpora.index import DEV, TRAIN, in_split, read_sounds
from timbrel_training.corpora.singing import read_singing
from timbrel_training.corpora.tones import Tone, read_tones
from timbrel_training.evaluation.live import CLEAN, Conditions
from timbrel_training.evaluation.noise import score_noise
from timbrel_training.evaluation.tones import score_performances
from timbrel_training.svm.instruments import train_instruments
from timbrel_training.svm.phonemes import train_phonemes
from timbrel_training.svm.publishing import Trained
from timbrel_training.svm.recipe import Recipe

NOTES = Path(__file__).with_name("notes")


def piano_guitar(data: Path, fonts: Path | None, output: Path, recipe: Recipe) -> Trained:
    tones = _playing(data, ("piano", "guitar"))
    summary = "An RBF SVM that tells piano from guitar, tone by tone."
    recipe = replace(recipe, copies=4, max_rows=40_000, max_vectors=10_000, summary=summary)
    return train_instruments(tones, output, recipe)


def instruments_svm(data: Path, fonts: Path | None, output: Path, recipe: Recipe) -> Trained:
    if fonts is None:
        raise click.UsageError("instruments-svm needs --fonts")
    voices = [*in_split(read_singing(data / "singing"), TRAIN)[::6], *read_singing(data / "speech")[::20]]
    tones = [*_playing(data, INSTRUMENTS), *read_tones(fonts, classes=INSTRUMENTS)]
    tones += [Tone(take.path, VOICE, take.singer) for take in voices]
    summary = "An RBF SVM that names one of 12 instruments, or a voice, tone by tone."
    recipe = replace(recipe, copies=1, max_rows=6000, max_vectors=1024, summary=summary)
    return train_instruments(tones, output, recipe)


def phonemes_svm(data: Path, fonts: Path | None, output: Path, recipe: Recipe) -> Trained:
    takes = read_singing(data / "singing") + read_singing(data / "speech")[::2]
    return train_phonemes(takes, output, replace(recipe, copies=12, passes=16))


def _playing(data: Path, classes: tuple[str, ...]) -> list[Tone]:
    played = [tone for tone in in_split(read_tones(data / "performances"), TRAIN) if tone.label in classes]
    return read_tones(data / "tones", classes=classes) + played


RECIPES: dict[str, Callable[[Path, Path | None, Path, Recipe], Trained]] = {
    "piano-guitar": piano_guitar,
    "instruments-svm": instruments_svm,
    "phonemes-svm": phonemes_svm,
}


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(RECIPES)))
@click.argument("data", type=PATH)
@click.option("--fonts", type=PATH, help="The index of the tones that `neural.instruments.fonts` renders.")
@click.option("--models", type=PATH, default=MODELS_FOLDER, help="Where NAME/ is written.  [default: in the package]")
@click.option("--jobs", type=int, default=-1, help="Processes.  [default: one for each core]")
def command(name: str, data: Path, fonts: Path | None, models: Path, jobs: int) -> None:
    rooms, noises = (tuple(read_sounds(data / folder, TRAIN)) for folder in ("rooms", "noise"))
    dev_rooms, dev_noises = (tuple(read_sounds(data / folder, DEV)) for folder in ("rooms", "noise"))
    trials = (CLEAN, Conditions(dev_rooms), Conditions(dev_rooms, dev_noises))
    output = models / name / MODEL_FILE
    output.parent.mkdir(parents=True, exist_ok=True)
    trained = RECIPES[name](data, fonts, output, Recipe(rooms=rooms, noises=noises, trials=trials, jobs=jobs))

    model = load_model(output)
    scores = [score_noise(model, dev_noises)]
    if model.info.task == "instruments":
        scores.insert(0, score_performances(model, in_split(read_tones(data / "performances"), DEV)))
    sections = dict(trained.sections)
    sections["Accuracy"] += "".join(f"\n\n{score.to_markdown(confusion=False)}" for score in scores)
    sections["Training"] += f"\n\n{(NOTES / f'{name}.md').read_text(encoding='utf-8')}"
    click.echo(write_card(output, sections).read_text(encoding="utf-8"))


if __name__ == "__main__":
    command()
