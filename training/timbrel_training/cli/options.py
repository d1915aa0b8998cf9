"""Options that the training commands share."""

from pathlib import Path

import click

from timbrel_training.corpora.index import LabelMap, read_label_map

PATH = click.Path(path_type=Path)


def comma_separated(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def _label_map(_context: click.Context, _parameter: click.Parameter, path: Path | None) -> LabelMap | None:
    return read_label_map(path) if path else None


classes_option = click.option("--classes", callback=comma_separated, help="Only these, such as piano,guitar.")
label_map_option = click.option(
    "--label-map", type=PATH, callback=_label_map, help="A CSV file of labels and their new names."
)
rooms_option = click.option("--rooms", type=PATH, help="A folder of room impulse responses.")
noise_option = click.option("--noise", type=PATH, help="A folder of background noises.")
