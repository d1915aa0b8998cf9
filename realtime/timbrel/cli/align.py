"""`timbrel align`: time the lyrics of a song, or of a folder of songs."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from timbrel import files
from timbrel.audio.folder import AUDIO_SUFFIXES
from timbrel.cli.lyrics_output import PATH, STANDARD_STREAM, Outputs, output_options
from timbrel.errors import TimbrelError
from timbrel.formats.clock import clock
from timbrel.formats.lyrics import FORMATS
from timbrel.karaoke.songs import LYRICS_SUFFIXES, lyrics_beside, song_lyrics, time_song
from timbrel.lyrics.alignment import Alignment
from timbrel.lyrics.language import language_code
from timbrel.lyrics.text import Lyrics, parse_lyrics
from timbrel.lyrics.words import HAN

_BAR_STEPS = 1000


@click.command("align")
@click.argument("audio", type=PATH)
@click.argument("lyrics", type=PATH, required=False)
@output_options
@click.option("--language", metavar="L", help="en, es, fr, de, it or another code. Default: chosen from the lyrics.")
@click.option("--model", metavar="M", help="A phoneme model's name or path. Default: phonemes-align.")
@click.option("-j", "--jobs", type=click.IntRange(1), help="For a folder: songs timed at once.")
@click.option("--redo", is_flag=True, help="For a folder: also time the songs that are done.")
def command(
    audio: Path,
    lyrics: Path | None,
    language: str | None,
    model: str | None,
    jobs: int | None,
    redo: bool,
    **options: Any,
) -> None:
    """Time LYRICS to the song AUDIO, or time every song in the folder AUDIO.

    LYRICS is plain text, a timed file such as LRC, or - for standard input. Without it, the lyrics come from a file
    of the song's name, or from its tags. The extension of each -o chooses its format; with none, JSON is printed.

    \b
    timbrel align song.mp3 lyrics.txt -o song.lrc -o song.ass
    timbrel align music/ --format lrc,ass
    """
    outputs = Outputs(**options)
    language = language_code(language) if language and language != "auto" else None
    if audio.is_dir():
        _align_folder(audio, lyrics, outputs, language, model, jobs, redo)
        return
    if audio.suffix.lower() in LYRICS_SUFFIXES or (lyrics and lyrics.suffix.lower() in AUDIO_SUFFIXES):
        raise TimbrelError(
            "the song comes first, then its lyrics: timbrel align SONG.mp3 LYRICS.txt (are they swapped?)"
        )
    if not audio.exists():
        raise TimbrelError(f"cannot read {audio}: No such file or directory")
    lyrics = lyrics or next(iter(lyrics_beside(audio)), None)
    outputs.check(audio, lyrics)
    if lyrics == STANDARD_STREAM:
        parsed = parse_lyrics(
            files.decode_text(sys.stdin.buffer.read(files.MAX_TEXT_BYTES), name="the input"), language
        )
    else:
        parsed = song_lyrics(audio, lyrics, language)
    with _progress_bar() as progress:
        alignment = time_song(
            audio, parsed, model=model, vocals=outputs.vocals, notes=outputs.needs_notes, progress=progress
        )
    outputs.write(alignment)
    _report(alignment, parsed)


def _report(alignment: Alignment, lyrics: Lyrics) -> None:
    doubtful = [(number, line) for number, line in enumerate(alignment.lines, 1) if line.doubtful]
    summary = f"Timed {len(alignment.words)} words ({lyrics.language}), with confidence {alignment.confidence:.2f}."
    click.echo(summary + (" Check these doubtful lines:" if doubtful else ""), err=True)
    for number, line in doubtful:
        at = clock(line.start, digits=1, hours=0)
        click.echo(f"  line {number} at {at}, confidence {line.confidence:.2f}: {line.text[:100]}", err=True)
    if lyrics.language == "ja" and any(re.fullmatch(rf"\W*[{HAN}]\W*", word.text) for word in lyrics.words):
        click.echo("Kanji do not give their sound. For better times, add readings, as in 空(そら).", err=True)


def _align_folder(
    folder: Path,
    lyrics: Path | None,
    outputs: Outputs,
    language: str | None,
    model: str | None,
    jobs: int | None,
    redo: bool,
) -> None:
    from timbrel.cli.tables import print_table
    from timbrel.karaoke.library import Settings, align_folder

    if lyrics or outputs.video or outputs.background or outputs.vocals or outputs.instrumental:
        raise TimbrelError(f"{folder} is a folder, but lyrics, stems and a video are for one song")
    output = outputs.paths[0] if outputs.paths else folder
    is_file_name = not output.is_dir() and output.suffix.lower() in {f.suffix.lower() for f in FORMATS.values()}
    if len(outputs.paths) > 1 or is_file_name or output == STANDARD_STREAM:
        raise TimbrelError("for a folder of songs, -o is one folder, and --format lrc,ass names the formats")
    settings = Settings(outputs.named_formats or [FORMATS["lrc"]], language, model, outputs.style)
    with _progress_bar() as progress:
        songs = align_folder(folder, output, settings, jobs=jobs, redo=redo, progress=progress)

    rows = [("confidence", "doubtful lines", "song", "result")]
    for song in songs:
        kept = f"kept your {', '.join(path.name for path in song.kept)}" if song.kept else ""
        state = (
            f"FAILED: {song.error}" if song.error else "timed" if song.wanted else "done before" if song.entry else ""
        )
        figures = (
            (f"{song.entry.confidence:.2f}", str(song.entry.doubtful_lines))
            if song.entry and not song.error
            else ("-", "-")
        )
        rows.append(
            (*figures, click.format_filename(song.audio.relative_to(folder)), "; ".join(filter(None, (state, kept))))
        )
    print_table(rows)
    if failed := sum(bool(song.error) for song in songs):
        raise TimbrelError(f"{failed} of {len(songs)} songs could not be timed")


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    with click.progressbar(length=_BAR_STEPS, label="Timing", file=sys.stderr) as bar:
        yield lambda share: bar.update(round(share * _BAR_STEPS) - bar.pos)
