"""The `timbrel` command. Each subcommand's module is imported only when it runs."""

import io
import os
import sys
from pkgutil import resolve_name
from typing import Any, NoReturn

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
    "finetune": ("timbrel_training.cli.finetune", "Train a phoneme network further on your singing or songs."),
    "evaluate": ("timbrel_training.cli.evaluate", "Score a model on labelled recordings."),
    "study": ("timbrel_training.cli.study", "Run a paper's analysis on your recordings."),
}
LIVE_COMMANDS = {"demo", "listen", "follow", "serve"}
# The modules that each extra of pyproject.toml brings.
EXTRAS = {
    "train": {"jinja2", "joblib", "matplotlib", "numba", "scipy", "sklearn", "statsmodels"}
    | {"platformdirs", "threadpoolctl"},
    "neural": {"ctranslate2", "mido", "onnxscript", "safetensors", "torch", "transformers"},
    "cluster": {"dask", "distributed"},
}
INTERRUPTED, PIPE_CLOSED = 130, 141  # as shells report SIGINT and SIGPIPE


class LazyGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            discard_stdout()
            sys.exit(PIPE_CLOSED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in LIVE_COMMANDS:
            # A pool of BLAS threads takes time to start, and spins between the small products of live work.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        return resolve_name(f"{COMMANDS[cmd_name][0]}:command") if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="timbrel")
def timbrel() -> None:
    """Hear instruments and phonemes, time lyrics, and follow a singer."""


def discard_stdout() -> None:
    """After a failed write, keep Python from failing on the same bytes again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main() -> None:
    """Run a command, and turn each fault that is not a bug into one line and an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # what is piped is UTF-8, as files are, whatever the locale
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    try:
        status = timbrel(standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return
    except click.UsageError as error:
        hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        _fail(error.format_message() + hint, error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort, KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except TimbrelError as error:
        _fail(str(error))
    except ModuleNotFoundError as error:
        _fail(_missing_extra(error))
    except MemoryError:
        _fail("there is not enough memory for this job")
    except BrokenPipeError:
        discard_stdout()
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        discard_stdout()
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    sys.exit(status)


def _missing_extra(error: ModuleNotFoundError) -> str:
    module = (error.name or "").partition(".")[0]
    for extra, modules in EXTRAS.items():
        if module in modules:
            return f'this needs the `{extra}` extra, for {module}: in the checkout, run pip install ".[{extra}]"'
    raise error


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"timbrel: {' '.join(line.strip() for line in message.splitlines())}", err=True)
    sys.exit(status)
