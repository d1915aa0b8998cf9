"""`timbrel teach`."""

import re
import sys
from pathlib import Path

import click
import numpy as np

from timbrel import files
from timbrel.arrays import Floats
from timbrel.audio.folder import audio_files
from timbrel.audio.resample import resample
from timbrel.audio.sources import open_source
from timbrel.cli.options import channel_option, device_option
from timbrel.cli.tables import print_table
from timbrel.errors import TimbrelError
from timbrel.labels import NONE
from timbrel.teach.reel import RATE
from timbrel.teach.teacher import LEAST_SOUND, Lesson, Recording, check_names, check_sound, teach

BACKGROUND_SECONDS = 3.0
KEY_SECONDS = 0.3  # left out at the start of a recording, where the Enter key still rings
WEAK = 0.8


@click.command("teach")
@click.argument("sounds", nargs=-1, required=True, metavar="NAME[=AUDIO]...")
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="[default: taught.onnx]")
@click.option(
    "--seconds", type=click.FloatRange(4, 120), default=20, metavar="S", help="Time to record each sound for."
)
@device_option
@channel_option
def command(
    sounds: tuple[str, ...], output: Path | None, seconds: float, device: str | None, channel: int | None
) -> None:
    """Make a model that knows your own sounds.

    A NAME alone is recorded from the microphone. NAME=AUDIO takes a file or a folder, and may repeat. A bare file or
    folder goes by its own name. Sounds given as `none` are to be ignored.
    """
    sources = _gather(sounds)
    check_names(sources)
    if output is None:
        output = Path("taught.onnx")
        if output.exists():
            raise TimbrelError(f"{output} exists already; name the new model with -o")
    if output.suffix.lower() != ".onnx":
        raise TimbrelError(f"cannot write {output}: a model's name ends in .onnx")
    files.check_output(output)
    recordings: dict[str, list[Recording]] = {name: list(paths) for name, paths in sources.items()}
    unheard = [name for name, paths in sources.items() if not paths]
    if unheard and NONE not in sources:
        room = _record("Keep quiet, so that the room can be heard", BACKGROUND_SECONDS, device, channel)
        recordings[NONE] = [room]
    for name in unheard:
        recordings[name] = [_record_sound(name, seconds, device, channel)]
    _report(teach(recordings, output, channel=channel), output)


def _gather(sounds: tuple[str, ...]) -> dict[str, list[Path]]:
    """Each name's files; none for a name that is to be recorded."""
    sources: dict[str, list[Path]] = {}
    spellings = {NONE: NONE}
    for sound in sounds:
        name, equals, place = sound.partition("=")
        if sound and _exists(Path(sound)):
            path = Path(sound).resolve()
            name, place = path.name if path.is_dir() else path.stem, sound
        elif (equals and not place) or (not equals and re.search(r"[/\\]|\.[a-zA-Z]\w{1,3}$", sound)):
            raise TimbrelError(f"there is no file or folder for {sound}")
        name = spellings.setdefault(name.strip().casefold(), name.strip())
        sources.setdefault(name, []).extend(_audio_at(Path(place).expanduser()) if place else [])
    return sources


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # too long for a path, and so a name
        return False


def _audio_at(path: Path) -> list[Path]:
    if not _exists(path):
        raise TimbrelError(f"there is no file or folder {path}")
    found = audio_files(path) if path.is_dir() else [path]
    if not found:
        raise TimbrelError(f"{path} holds no audio files")
    return found


def _record_sound(name: str, seconds: float, device: str | None, channel: int | None) -> Floats:
    """A take with too little in it is made again, so that the takes before it are not lost."""
    while True:
        samples = _record(f"Play {name}, in as many ways as you will use it", seconds, device, channel)
        try:
            check_sound(name, [samples])
        except TimbrelError:
            if not sys.stdin.isatty():
                raise
            click.echo(f"That had under {LEAST_SOUND:g} s of sound. Is the right microphone on?", err=True)
        else:
            return samples


def _record(request: str, seconds: float, device: str | None, channel: int | None) -> Floats:
    with open_source(None, device=device, channel=channel) as source:
        click.echo(f"{request} ({seconds:g} s).", err=True)
        if sys.stdin.isatty():
            click.prompt("Press Enter to start", default="", show_default=False, prompt_suffix=" ", err=True)
        skipped = round(KEY_SECONDS * source.sample_rate)
        wanted, blocks = skipped + round(seconds * source.sample_rate), []
        with click.progressbar(length=wanted, show_percent=False, file=sys.stderr) as bar:
            for block in source:
                blocks.append(block)
                bar.update(len(block))
                if bar.pos >= wanted:
                    break
        return resample(np.concatenate(blocks)[skipped:wanted], source.sample_rate, RATE)


def _report(lesson: Lesson, output: Path) -> None:
    rows = [("sound", "seconds", "right", "mistaken for")]
    for name, answers in lesson.heard.items():
        share, other = max((share, other) for other, share in answers.items() if other != name)
        mistake = f"{other} {share:.0%}" if share >= 0.02 else ""
        rows.append((name, f"{lesson.seconds[name]:.0f}", f"{answers[name]:.0%}", mistake))
    print_table(rows)
    click.echo(f"\nRight {lesson.accuracy:.0%} of the time on held-out audio: the last quarter of each sound.")
    if weak := [name for name, answers in lesson.heard.items() if answers[name] < WEAK]:
        click.echo(f"More, and more varied, audio should help: {', '.join(weak)}.")
    click.echo(f"Wrote {output}. Try it: timbrel listen --model {output}")
