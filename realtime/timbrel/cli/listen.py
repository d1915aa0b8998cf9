"""`timbrel listen`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.source import Source
from timbrel.audio.sources import open_source
from timbrel.cli import listen_files
from timbrel.cli.live import EventOutput, blocks, printing
from timbrel.cli.options import input_options, json_option, osc_option
from timbrel.events import Event, LabelEvent
from timbrel.mouth import MouthEvent
from timbrel.recognize.listener import Listener
from timbrel.recognize.model import load_model


@click.command("listen")
@click.argument("audio", required=False)
@click.option("--model", metavar="M", help="A name from `timbrel models`, or an .onnx file.  [default: instruments]")
@click.option(
    "-o",
    "--output",
    "outputs",
    type=click.Path(path_type=Path),
    metavar="FILE",
    multiple=True,
    help="Save labels (.txt for Audacity, .TextGrid, .csv, .lab), Rhubarb's mouth cues (.tsv, .json)"
    " or a timeline (.svg, .png). May repeat.",
)
@json_option
@click.option("--mouth", is_flag=True, help="Also give mouth shapes; the default model is then `phonemes`.")
@click.option("--basic-shapes", is_flag=True, help="Give mouth shapes, but only A to F.")
@click.option("--summary", is_flag=True, help="At the end, print each label's share of the time, on standard error.")
@osc_option
@input_options
def command(
    audio: str | None,
    model: str | None,
    outputs: tuple[Path, ...],
    as_json: bool,
    mouth: bool,
    basic_shapes: bool,
    summary: bool,
    osc: str | None,
    **inputs: Any,
) -> None:
    """Label the instrument or phoneme in AUDIO: a file, - for standard input, or the microphone if left out."""
    for path in outputs:
        listen_files.check(path, [audio] if audio else [])
    mouth = mouth or basic_shapes or any(map(listen_files.holds_mouths, outputs))
    model = model or ("phonemes" if mouth else "instruments")
    loaded, output = load_model(model), EventOutput(as_json, osc)
    with open_source(audio, **inputs) as source:
        listener = Listener(loaded, source.sample_rate, mouth=mouth, basic_shapes=basic_shapes)
        keep = summary or bool(outputs)
        events, duration = listen(source, listener, output, title=model, as_json=as_json, keep=keep)
        for path in outputs:
            listen_files.save(path, events, duration=duration, sound_file=source.name, basic_shapes=basic_shapes)
    if summary:
        click.echo(listen_files.share_lines(events, duration), err=True)


def listen(
    source: Source, listener: Listener, output: EventOutput, *, title: str, as_json: bool, keep: bool = False
) -> tuple[list[Event], float]:
    """Show the source's events until it ends. Returns them, if asked to `keep` them, and the seconds heard."""
    kept: list[Event] = []
    samples = 0
    with ExitStack() as stack:
        view = None
        if source.live and sys.stdout.isatty() and not as_json:
            from timbrel.cli.listen_view import ListenView

            view = stack.enter_context(ListenView(source, title))

        def report(block: Floats, events: list[Event]) -> None:
            if keep:
                kept.extend(events)
            with printing(saving=keep):
                output.send(events)
                if view:
                    view.show(block, events, listener.recognizer.scores)
                elif events and not as_json:
                    _print_plain(events)

        for block in blocks(source):
            samples += len(block)
            report(block, listener.feed(block))
        report(np.empty(0, np.float32), listener.flush())
    return kept, samples / source.sample_rate


def _print_plain(events: Sequence[Event]) -> None:
    lines = []
    for event in events:
        if isinstance(event, LabelEvent):
            lines.append("\t".join((f"{event.time:.2f}", event.label, f"{event.confidence:.2f}", *event.also)))
        elif isinstance(event, MouthEvent):
            lines.append(f"{event.time:.2f}\tmouth\t{event.shape}")
    print("\n".join(lines), flush=True)
