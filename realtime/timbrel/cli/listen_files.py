"""What `listen` makes of a whole recording: the files of `-o`, and the summary."""

from collections.abc import Sequence
from pathlib import Path

from timbrel import files, timeline
from timbrel.errors import TimbrelError
from timbrel.events import Event, LabelEvent
from timbrel.formats import rhubarb, spans
from timbrel.mouth import BASIC_SHAPES, REST, MouthEvent, mouth_cues

SUFFIXES = (*spans.FORMATS, *rhubarb.SUFFIXES, *timeline.SUFFIXES)


def holds_mouths(path: Path) -> bool:
    return path.suffix.lower() in rhubarb.SUFFIXES


def check(path: Path, inputs: Sequence[str]) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise TimbrelError(
            f"cannot tell the format of {path}: use .txt (Audacity), .TextGrid, .csv or .lab for labels,"
            " .tsv or .json for mouth shapes, or .svg or .png for a timeline"
        )
    files.check_output(path, inputs=inputs)


def save(path: Path, events: Sequence[Event], *, duration: float, sound_file: str, basic_shapes: bool) -> None:
    labels = [event for event in events if isinstance(event, LabelEvent)]
    suffix = path.suffix.lower()
    if suffix in timeline.SUFFIXES:
        timeline.write_timeline(path, timeline.lanes_from_events(labels, duration), title=Path(sound_file).name)
    elif suffix in spans.FORMATS:
        spans.write_spans(path, spans.spans_from_events(labels, duration))
    else:
        mouths = [event for event in events if isinstance(event, MouthEvent)]
        cues = mouth_cues(mouths, spans.spans_from_events(labels, duration), duration)
        if suffix == ".json":
            text = rhubarb.render_json(cues, duration, sound_file=sound_file)
        else:
            text = rhubarb.render_tsv(cues, duration, rest=BASIC_SHAPES[REST] if basic_shapes else REST)
        files.write_text(path, text)


def share_lines(events: Sequence[Event], duration: float) -> str:
    """Each label's share of the time, largest first."""
    lanes = timeline.lanes_from_events([event for event in events if isinstance(event, LabelEvent)], duration)
    return "\n".join(f"{share:6.1%}  {label}" for label, share in timeline.shares(lanes).items())
