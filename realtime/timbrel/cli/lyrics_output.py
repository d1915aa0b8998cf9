"""The outputs that `align` and `convert` share: files in any format, standard output, and a video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from timbrel import files
from timbrel.errors import TimbrelError
from timbrel.formats.ass_style import Style
from timbrel.formats.lyrics import FORMATS, Format, check_target, format_named, output_format, render_file
from timbrel.lyrics.alignment import Alignment

PATH = click.Path(path_type=Path)
STANDARD_STREAM = Path("-")
_SOURCE = click.Path(path_type=Path, exists=True, dir_okay=False)
_OPTIONS = (
    click.option("-o", "--output", "paths", type=PATH, multiple=True, help="File to write; may be repeated."),
    click.option("-f", "--format", "formats", metavar="NAME", multiple=True, help=f"One of {', '.join(FORMATS)}."),
    click.option(
        "--style",
        "styles",
        metavar="NAME=VALUE,...",
        multiple=True,
        help="Look of ASS and video: font, size, sung, unsung, duet, outline, position.",
    ),
    click.option("--video", type=PATH, metavar="FILE.mp4", help="Also make a karaoke video, with ffmpeg."),
    click.option("--background", type=_SOURCE, help="Picture or film behind the video's lyrics."),
    click.option("--vocals", type=_SOURCE, help="The song's vocal stem, for timing and pitches."),
    click.option("--instrumental", type=_SOURCE, help="The song without its vocals, for the video's sound."),
)


def output_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds the fields of `Outputs`. Collect them as keyword arguments, and pass them on."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass
class Outputs:
    paths: Sequence[Path]
    formats: Sequence[str]
    styles: Sequence[str]
    video: Path | None
    background: Path | None
    vocals: Path | None
    instrumental: Path | None

    @property
    def style(self) -> Style:
        return Style.parse(self.styles)

    @property
    def named_formats(self) -> list[Format]:
        return list(dict.fromkeys(format_named(name) for names in self.formats for name in names.split(",")))

    @property
    def targets(self) -> dict[Path, Format]:
        """Each file with its format. With no file and no video, standard output gets JSON."""
        named = self.named_formats
        paths = self.paths or ([STANDARD_STREAM] if named or not self.video else [])
        if len(named) > 1 or (named and len(paths) > 1):
            raise TimbrelError("for several formats, repeat -o with a file of each extension, and leave out --format")
        name = named[0].name if named else None
        return {path: output_format(path, name or ("json" if path == STANDARD_STREAM else None)) for path in paths}

    @property
    def needs_notes(self) -> bool:
        return any(format.name == "ultrastar" for format in self.targets.values())

    def check(self, *inputs: Path | None) -> None:
        """Refuse, before the work starts, whatever could not be written."""
        sources = list(filter(None, (*inputs, self.background, self.vocals, self.instrumental)))
        Style.parse(self.styles)
        for path, format in self.targets.items():
            if path != STANDARD_STREAM:
                check_target(path, format, inputs=sources)
        if self.video:
            from timbrel.karaoke.video import check_video

            check_video(self.video, inputs=sources)

    def write(self, alignment: Alignment) -> None:
        texts = {path: render_file(alignment, path, format, self.style) for path, format in self.targets.items()}
        for path, text in texts.items():
            if path == STANDARD_STREAM:
                click.echo(text.encode(errors="replace"), nl=False)
            else:
                files.write_text(path, text)
        if self.video:
            from timbrel.karaoke.video import write_video

            sound = self.instrumental or Path(alignment.audio or "")
            write_video(self.video, alignment, sound, style=self.style, background=self.background)
        elif self.background or self.instrumental:
            click.echo("--background and --instrumental are used only with --video FILE.mp4.", err=True)
