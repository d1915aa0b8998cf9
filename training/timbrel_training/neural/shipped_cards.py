"""Score a shipped network on the dev splits of DATA, and write its card.

Run as `python -m timbrel_training.neural.shipped_cards NAME DATA`.
"""

from collections.abc import Iterator
from pathlib import Path

import click

from timbrel.recognize.model import Model, load_model
from timbrel_training.cards import write_card
from timbrel_training.cli.options import PATH
from timbrel_training.corpora.index import DEV, in_split, read_sounds
from timbrel_training.corpora.singing import read_singing
from timbrel_training.corpora.tones import read_tones
from timbrel_training.evaluation.live import Conditions
from timbrel_training.evaluation.noise import score_noise
from timbrel_training.evaluation.playing import score_mixes, score_switches, score_trust
from timbrel_training.evaluation.singing import score_singing
from timbrel_training.evaluation.tones import score_performances, score_tones

NOTES = Path(__file__).with_name("notes")


def _tables(model: Model, data: Path) -> Iterator[str]:
    rooms, noises = (tuple(read_sounds(data / folder, DEV)) for folder in ("rooms", "noise"))
    if model.info.task == "phonemes":
        takes = in_split(read_singing(data / "singing"), DEV)
        yield score_singing(model, takes).to_markdown()
        yield score_singing(model, takes, Conditions(rooms, noises)).to_markdown(confusion=False)
    else:
        tones, played = (in_split(read_tones(data / folder), DEV) for folder in ("tones", "performances"))
        yield score_tones(model, tones).to_markdown()
        yield score_tones(model, tones, Conditions(rooms, noises)).to_markdown(confusion=False)
        for score in (score_performances, score_mixes, score_switches, score_trust):
            yield score(model, played).to_markdown()
    yield score_noise(model, noises).to_markdown(confusion=False)


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(["instruments", "phonemes", "phonemes-align"]))
@click.argument("data", type=PATH)
def command(name: str, data: Path) -> None:
    model = load_model(name)
    accuracy = "\n\n".join(["On the dev split, by the live path in 20 ms chunks.", *_tables(model, data)])
    notes, credits = ((NOTES / f"{stem}.md").read_text(encoding="utf-8") for stem in (name, f"{model.info.task}-data"))
    sections = {"Accuracy": accuracy, "Training": notes, "Data and terms": credits}
    click.echo(write_card(model.path, sections).read_text(encoding="utf-8"))


if __name__ == "__main__":
    command()
