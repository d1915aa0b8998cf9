"""`timbrel models`."""

import json

import click

from timbrel.cli.tables import print_table
from timbrel.recognize.model import CARD_FILE, load_model, shipped_models


@click.command("models")
@click.argument("model", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def command(model: str | None, as_json: bool) -> None:
    """List the shipped models, or show the labels and the card of MODEL, a name or a file."""
    models = {name: load_model(name) for name in ([model] if model else shipped_models())}
    if as_json:
        for name, loaded in models.items():
            facts = {"task": loaded.info.task, "labels": loaded.info.labels, "summary": loaded.info.summary}
            click.echo(json.dumps({"name": name, "path": str(loaded.path)} | facts))
    elif model:
        info, card = models[model].info, models[model].path.with_name(CARD_FILE)
        click.echo(f"{model}: {info.summary or info.task}\nLabels: {' '.join(info.labels)}")
        if model in shipped_models():
            click.echo(f"\n{card.read_text(encoding='utf-8')}", nl=False)
    else:
        rows = [
            (name, f"{len(loaded.info.labels)}", f"{loaded.path.stat().st_size / 1e6:.1f}", loaded.info.summary)
            for name, loaded in models.items()
        ]
        print_table([("Name", "Labels", "MB", "What it is"), *rows])
        click.echo("\n`timbrel models NAME` shows a model's labels, accuracy and terms.", err=True)
