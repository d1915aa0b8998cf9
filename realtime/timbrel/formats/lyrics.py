"""The formats of timed lyrics: finding one by name, extension or content."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from timbrel import files
from timbrel.errors import TimbrelError
from timbrel.lyrics.alignment import Alignment
from timbrel.lyrics.words import clean_text, is_word

if TYPE_CHECKING:
    from timbrel.formats.ass_style import Style


@dataclass(frozen=True)
class Format:
    """`signature` finds the format in a file's text."""

    name: str
    suffix: str
    media_type: str
    module: str
    signature: str
    writer: str = "dumps"

    def dumps(self, alignment: Alignment, style: Style | None = None) -> str:
        if alignment.audio and Path(alignment.audio).is_absolute():
            alignment = replace(alignment, audio=Path(alignment.audio).name)
        write = getattr(import_module(f"timbrel.formats.{self.module}"), self.writer)
        return write(alignment, style) if self.name == "ass" else write(alignment)

    def loads(self, text: str) -> Alignment:
        """Lines come in the order of their times."""
        # SRT's own escape is an invisible character, which its reader takes out once it has done its work.
        text = "\u2060".join(map(clean_text, text.split("\u2060"))) if self.name == "srt" else clean_text(text)
        alignment = import_module(f"timbrel.formats.{self.module}").loads(text)
        lines = sorted((line for line in alignment.lines if is_word(line.text)), key=lambda line: line.start)
        if not lines:
            raise TimbrelError("there are no lyrics in it")
        return replace(alignment, lines=tuple(lines))


_CUE_TIMES = r"^[ \t]*\d{1,4}:\d\d?[:.,\d]{0,12} *(?:--?|[–—])> *\d"
_LRC_STAMP = r"^[ \t]*(?:\[ ?\d{1,4}:\d\d?[.,:\d]{0,10} ?\]|<\d{1,4}:\d\d\.\d{1,3}>)"
FORMATS = {
    format.name: format
    for format in (
        Format("json", ".json", "application/json", "alignment_json", r'\A\s*\{\s*"\w+"\s*:|"version": *\d'),
        Format("ass", ".ass", "text/x-ssa", "ass", r"\A\s*\[Script Info\]|^Dialogue: ?\S+,\d+:\d\d:"),
        Format("vtt", ".vtt", "text/vtt", "webvtt", r"\A\s*WEBVTT"),
        Format("ttml", ".ttml", "application/ttml+xml", "ttml", r"\A\s*(?:<\?xml|<(?:\w+:)?tt[\s>])"),
        Format("textgrid", ".TextGrid", "text/plain", "lyrics_textgrid", r'\A\s*File type = "ooTextFile'),
        Format("ultrastar", ".txt", "text/plain", "ultrastar", r"^[ \t]*#(?i:BPM) ?:|^[:*] -?\d+ \d+ -?\d+ "),
        Format("srt", ".srt", "application/x-subrip", "srt", _CUE_TIMES),
        Format("lrc", ".lrc", "text/plain", "lrc", _LRC_STAMP),
        Format("elrc", ".elrc", "text/plain", "lrc", _LRC_STAMP, "dumps_enhanced"),
    )
}
_ALIASES = {"webvtt": "vtt", "enhanced-lrc": "elrc", "txt": "ultrastar"}


def format_named(name: str) -> Format:
    key = name.strip().lower().removeprefix(".")
    if found := FORMATS.get(_ALIASES.get(key, key)):
        return found
    raise TimbrelError(f"unknown format {name!r}: use {', '.join(FORMATS)}")


def output_format(path: files.StrPath, name: str | None = None) -> Format:
    """The format called `name`, or else the one that the extension names."""
    if name:
        return format_named(name)
    for format in FORMATS.values():
        if Path(path).suffix.lower() == format.suffix.lower():
            return format
    suffixes = ", ".join(format.suffix for format in FORMATS.values())
    raise TimbrelError(f"cannot tell the format of {path} from its extension: use one of {suffixes}")


def detect_format(text: str) -> Format | None:
    """The timed format that `text` is in, or None for plain lyrics."""
    text = clean_text(text)
    return next((format for format in FORMATS.values() if re.search(format.signature, text, re.M)), None)


def read_alignment(path: files.StrPath) -> Alignment:
    text = files.read_text(path)
    if not (format := detect_format(text)):
        raise TimbrelError(f"{path} holds no timed lyrics; `timbrel align` times plain ones")
    try:
        alignment = format.loads(text)
    except TimbrelError as error:
        raise TimbrelError(f"cannot read {path}: {error}") from error
    return replace(alignment, audio=alignment.audio and str(Path(path).parent / alignment.audio))


def check_target(path: files.StrPath, format: Format, *, inputs: Iterable[files.StrPath]) -> None:
    """Refuse what `check_output` does, and a chart in place of plain lyrics: both are commonly named song.txt."""
    files.check_output(path, inputs=inputs)
    if format.name == "ultrastar" and Path(path).is_file():
        text = files.read_text(path)
        if text.strip() and not detect_format(text):
            raise TimbrelError(f"cannot write {path}: it holds other text, which a chart would replace")


def render_file(alignment: Alignment, path: files.StrPath, format: Format, style: Style | None = None) -> str:
    """The text of a file that is to be saved at `path`, from where it names the song's own file."""
    if audio := alignment.audio:
        if format.name == "ultrastar" and not alignment.has_notes and os.path.isfile(audio):  # noqa: PTH113
            from timbrel.karaoke.notes import add_notes

            alignment = add_notes(alignment, audio)
        # Windows has no relative path from one drive to another.
        with suppress(ValueError):
            audio = os.path.relpath(audio, Path(path).parent)
        alignment = replace(alignment, audio=Path(audio).as_posix())
    return format.dumps(alignment, style)
