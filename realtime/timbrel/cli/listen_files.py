"""The files that `listen -o` writes."""

from collections.abc import Sequence
from pathlib import Path

from timbrel import files
from timbrel.errors import TimbrelError
from timbrel.events import Event, LabelEvent
from timbrel.formats import rhubarb, spans
from timbrel.mouth import BASIC_SHAPES, REST, MouthEvent, mouth_cues

SUFFIXES = (*spans.FORMATS, *rhubarb.SUFFIXES)


def holds_mouths(path: Path) -> bool:
    return path.suffix.lower() in rhubarb.SUFFIXES


def check(path: Path, inputs: Sequence[str]) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise TimbrelError(
            f"cannot tell the format of {path}: use .txt (Audacity), .TextGrid, .csv or .lab for labels,"
            " or .tsv or .json for mouth shapes"
        )
    files.check_output(path, inputs=inputs)


def save(path: Path, events: Sequence[Event], *, duration: float, sound_file: str, basic_shapes: bool) -> None:
    labels = spans.spans_from_events((event for event in events if isinstance(event, LabelEvent)), duration)
    if not holds_mouths(path):
        spans.write_spans(path, labels)
        return
    cues = mouth_cues([event for event in events if isinstance(event, MouthEvent)], labels, duration)
    if path.suffix.lower() == ".json":
        files.write_text(path, rhubarb.render_json(cues, duration, sound_file=sound_file))
    else:
        files.write_text(path, rhubarb.render_tsv(cues, duration, rest=BASIC_SHAPES[REST] if basic_shapes else REST))
