"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from timbrel.audio.pcm import SAMPLE_BYTES
from timbrel.audio.samples import MAX_CHANNELS

device_option = click.option("--device", metavar="D", help="Microphone: its number or part of its name.")
channel_option = click.option("--channel", type=int, metavar="N", help="Use only this channel, counted from 1.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON event a line.")
osc_option = click.option("--osc", metavar="[HOST:]PORT", help="Also send each event as an OSC message over UDP.")

_INPUT_OPTIONS = (
    device_option,
    channel_option,
    click.option("--rate", type=int, metavar="HZ", help="Sample rate of raw PCM, or the one to ask a microphone for."),
    click.option("--encoding", type=click.Choice(list(SAMPLE_BYTES)), default="s16le", help="Encoding of raw PCM."),
    click.option("--channels", type=click.IntRange(1, MAX_CHANNELS), default=1, help="Channels in raw PCM."),
    click.option("--realtime", is_flag=True, help="Take a file at the pace of its sound."),
)


def input_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds the keyword arguments of `open_source`. Collect them as `**inputs`, and pass them on."""
    for option in reversed(_INPUT_OPTIONS):
        command = option(command)
    return command
