"""The `timbrel` command. Each subcommand's module is imported only when it runs."""

import sys
from pkgutil import resolve_name

import click

from timbrel.errors import TimbrelError

COMMANDS = {
    "demo": ("timbrel.cli.demo", "Run the included clip through the live path."),
    "listen": ("timbrel.cli.listen", "Label the instrument or phoneme in a microphone, pipe or file."),
    "align": ("timbrel.cli.align", "Time lyrics to a song."),
    "convert": ("timbrel.cli.convert", "Turn timed lyrics into another format."),
    "follow": ("timbrel.cli.follow", "Follow a singer through lyrics, live."),
    "serve": ("timbrel.cli.serve", "Run the daemon and its karaoke page."),
    "teach": ("timbrel.cli.teach", "Make a model of your own sounds."),
    "devices": ("timbrel.cli.devices", "List the microphones and other inputs."),
    "models": ("timbrel.cli.models", "List the shipped models."),
    "train": ("timbrel_training.cli.train", "Train a model on your recordings."),
    "evaluate": ("timbrel_training.cli.evaluate", "Score a model on labelled recordings."),
    "study": ("timbrel_training.cli.study", "Run a paper's analysis on your recordings."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"{COMMANDS[cmd_name][0]}:command") if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="timbrel")
def timbrel() -> None:
    """Hear instruments and phonemes, time lyrics, and follow a singer."""


def main() -> None:
    try:
        timbrel()
    except TimbrelError as error:
        click.echo(f"timbrel: {error}", err=True)
        sys.exit(1)
