"""Mouth cues as Rhubarb Lip Sync writes them, for the animation tools that read its files."""

import json
from collections.abc import Sequence

from timbrel.formats.spans import Span

SUFFIXES = (".tsv", ".json")


def render_tsv(cues: Sequence[Span], duration: float, *, rest: str = "X") -> str:
    """A row for each change, and a last one that closes the mouth."""
    rows = [(start, shape) for start, _, shape in _in_centiseconds(cues)]
    return "".join(f"{time:.2f}\t{shape}\n" for time, shape in (*rows, (round(duration, 2), rest)))


def render_json(cues: Sequence[Span], duration: float, *, sound_file: str) -> str:
    document = {
        "metadata": {"soundFile": sound_file, "duration": round(duration, 2)},
        "mouthCues": [{"start": start, "end": end, "value": shape} for start, end, shape in _in_centiseconds(cues)],
    }
    return json.dumps(document, indent=2) + "\n"


def _in_centiseconds(cues: Sequence[Span]) -> list[Span]:
    rounded = (Span(round(start, 2), round(end, 2), shape) for start, end, shape in cues)
    return [cue for cue in rounded if cue.start < cue.end]
