"""`timbrel follow`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from timbrel.audio.source import Source
from timbrel.audio.sources import open_source
from timbrel.cli.keys import open_keys
from timbrel.cli.live import EventOutput, blocks, printing
from timbrel.cli.options import input_options, json_option, osc_option
from timbrel.errors import TimbrelError
from timbrel.events import Event, SongEvent, StatusEvent, WordEvent
from timbrel.files import check_output
from timbrel.formats.lyrics import output_format
from timbrel.lyrics.aligner import as_lyrics
from timbrel.lyrics.follower import Follower

_PATH = click.Path(path_type=Path)


@click.command("follow")
@click.argument("lyrics", type=_PATH)
@click.argument("audio", required=False)
@click.option(
    "--then", "later", type=_PATH, metavar="LYRICS", multiple=True, help="The set list's next song. May repeat."
)
@click.option("--language", metavar="L", help="The lyrics' language, such as en or es.  [default: from the text]")
@click.option("--model", metavar="M", default="phonemes", show_default=True, help="A phoneme model's name or file.")
@click.option(
    "-o", "--output", type=_PATH, metavar="FILE", help="At the end, save the song's alignment, as `align` does."
)
@json_option
@osc_option
@input_options
def command(
    lyrics: Path,
    audio: str | None,
    later: tuple[Path, ...],
    language: str | None,
    model: str,
    output: Path | None,
    as_json: bool,
    osc: str | None,
    **inputs: Any,
) -> None:
    """Follow a singer through LYRICS in AUDIO: a file, - for standard input, or the microphone if left out.

    Keys: space holds and resumes; up and down, or a number and Enter, jump to a line; left and right change song;
    q quits.
    """
    paths = [lyrics, *later]
    outputs = _output_paths(output, len(paths))
    for path in outputs:
        output_format(path, None)
        check_output(path, inputs=[*paths, *filter(None, [audio])])
    songs = [as_lyrics(path, language) for path in paths]
    events_out = EventOutput(as_json, osc)
    with open_source(audio, **inputs) as source:
        follower = Follower(songs, source.sample_rate, model=model, remember=bool(outputs))
        _follow(source, follower, events_out, [path.stem for path in paths], as_json=as_json, saving=bool(outputs))
    if outputs:
        _save(follower, outputs, audio)


def _output_paths(output: Path | None, songs: int) -> list[Path]:
    if output is None or songs == 1:
        return [output] if output else []
    return [output.with_stem(f"{output.stem}-{song + 1}") for song in range(songs)]


def _save(follower: Follower, outputs: Sequence[Path], audio: str | None) -> None:
    """A set list's songs that were never begun get no file, and one that fails costs the others nothing."""
    failure = None
    for song in follower.sung or [follower.song]:
        try:
            alignment = follower.alignment(song)
            replace(alignment, audio=None if audio == "-" else audio).save(outputs[song])
        except TimbrelError as error:
            failure = TimbrelError(f"{outputs[song]} was not saved: {error}")
    if failure:
        raise failure


def _follow(
    source: Source, follower: Follower, output: EventOutput, names: Sequence[str], *, as_json: bool, saving: bool
) -> None:
    with ExitStack() as stack:
        view = None
        if source.live and sys.stdout.isatty() and not as_json:
            from timbrel.cli.follow_view import FollowView

            view = stack.enter_context(FollowView(follower, names))
        attended = view or (source.live and sys.stdin and sys.stdin.isatty())
        keys = stack.enter_context(open_keys()) if attended else list
        operator = Operator(follower)

        def report(events: list[Event]) -> None:
            with printing(saving=saving):
                output.send(events)
                if view:
                    view.show(events, operator.typed)
                elif not as_json:
                    _print_plain(events)

        for block in blocks(source):
            pressed = keys()
            if "q" in pressed:
                break
            report([event for key in pressed for event in operator.press(key)] + follower.feed(block))
        report(follower.flush())


class Operator:
    """What each key does. Page up and down are what foot pedals and slide clickers send."""

    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self.typed = ""

    def press(self, key: str) -> list[Event]:
        follower, typed, self.typed = self._follower, self.typed, ""
        if key.isdecimal():
            self.typed = (typed + key)[-5:]
        elif key == "\n" and typed:
            return self._jump(int(typed) - 1)
        elif key == " ":
            return follower.resume() if follower.status == "held" else follower.hold()
        elif key in ("up", "page up", "down", "page down"):
            return self._jump(follower.lit_line + (1 if key.endswith("down") else -1))
        elif key == "home":
            return follower.select(follower.song)
        elif key in ("left", "right"):
            song = follower.song + (1 if key == "right" else -1)
            return follower.select(song) if 0 <= song < len(follower.songs) else []
        return []

    def _jump(self, line: int) -> list[Event]:
        return self._follower.jump(min(max(line, 0), len(self._follower.lyrics.lines) - 1))


def _print_plain(events: Sequence[Event]) -> None:
    rows = []
    for event in events:
        if isinstance(event, WordEvent):
            rows.append(f"{event.time:.2f}\t{event.line}\t{event.index}\t{event.text}")
        elif isinstance(event, StatusEvent):
            rows.append(f"{event.time:.2f}\t{event.status}")
        elif isinstance(event, SongEvent):
            rows.append(f"{event.time:.2f}\tsong\t{event.song}")
    if rows:
        print("\n".join(rows), flush=True)
