"""`timbrel convert`: timed lyrics from one format to another."""

from pathlib import Path
from typing import Any

import click

from timbrel.cli.lyrics_output import PATH, Outputs, output_options
from timbrel.errors import TimbrelError
from timbrel.lyrics.alignment import Alignment


@click.command("convert")
@click.argument("source", type=PATH)
@click.argument("target", type=PATH, required=False)
@click.option(
    "--audio", type=click.Path(path_type=Path, exists=True, dir_okay=False), help="The song, for pitches and the video."
)
@output_options
def command(source: Path, target: Path | None, audio: Path | None, **options: Any) -> None:
    """Turn the timed lyrics in SOURCE into another format, which the extension of TARGET or -o names.

    \b
    timbrel convert song.json song.ass
    timbrel convert song.ass --video song.mp4 --audio song.mp3
    """
    outputs = Outputs(**options)
    outputs.paths = [*filter(None, [target]), *outputs.paths]
    alignment = Alignment.load(source)
    if audio:
        from timbrel.karaoke.songs import with_song

        alignment = with_song(alignment, audio)
    song = Path(alignment.audio) if alignment.audio and Path(alignment.audio).is_file() else None
    outputs.check(source, song)
    if outputs.video and not (song or outputs.instrumental):
        raise TimbrelError("a video needs the song: add --audio FILE")
    if outputs.needs_notes and outputs.vocals:
        from timbrel.karaoke.notes import add_notes

        alignment = add_notes(alignment, outputs.vocals)
    outputs.write(alignment)
    if outputs.needs_notes and not (song or outputs.vocals or alignment.has_notes):
        click.echo("The notes have no pitches: add --audio FILE to measure them.", err=True)
