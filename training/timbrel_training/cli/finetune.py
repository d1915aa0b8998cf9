"""`timbrel finetune`."""

import logging
from pathlib import Path

import click

from timbrel.files import check_output


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The ONNX file to write.")
@click.option("--model", default="phonemes-align", show_default=True, help="Or phonemes, or a file made from either.")
@click.option("--steps", default=300, show_default=True, type=click.IntRange(1))
@click.option("--batch-size", default=4, show_default=True, type=click.IntRange(1), help="Crops of 10 s in each step.")
@click.option(
    "--accompaniment",
    type=click.Path(exists=True, path_type=Path),
    help="A folder of music with no voice, to mix under the singing.",
)
def command(data: Path, output: Path, model: str, steps: int, batch_size: int, accompaniment: Path | None) -> None:
    """Train a phoneme network further on DATA: singing with phone labels, or a folder of UltraStar songs."""
    check_output(output, inputs=[data, model])
    from timbrel_training.neural.phonemes.finetune import finetune

    logging.basicConfig(format="%(message)s")
    logging.getLogger("timbrel_training").setLevel(logging.INFO)
    finetune(data, output, model=model, steps=steps, batch_size=batch_size, accompaniment=accompaniment)
    click.echo(f"Wrote {output}.", err=True)
