"""`timbrel demo`."""

import sys
from pathlib import Path

import click

from timbrel.audio.file import FileSource
from timbrel.audio.paced import PacedSource
from timbrel.cli.listen import listen
from timbrel.cli.live import EventOutput
from timbrel.cli.options import json_option
from timbrel.recognize.listener import Listener

CLIP = Path(__file__).parents[1] / "demo.ogg"
CONTENTS = "piano, guitar, flute, trumpet and drums"


@click.command("demo")
@click.option("--model", metavar="M", default="instruments", show_default=True, help="A shipped name or a file.")
@json_option
def command(model: str, as_json: bool) -> None:
    """Run the included clip through the live path. It needs no microphone, and makes no sound."""
    # Someone watching gets the clip at its own pace; a program gets the same chunks at once.
    with PacedSource(FileSource(CLIP, name="demo clip"), wait=sys.stdout.isatty()) as source:
        listener = Listener(model, source.sample_rate)
        click.echo(f"The clip holds {CONTENTS}, in turn.", err=True)
        listen(source, listener, EventOutput(as_json), title=model, as_json=as_json)
    click.echo("Next, `timbrel listen` hears your microphone, and `timbrel serve` opens the karaoke page.", err=True)
