"""Recordings with one label each: single tones, or whole performances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from timbrel.audio.folder import audio_files
from timbrel.errors import TimbrelError
from timbrel.files import StrPath
from timbrel_training.corpora.index import TRAIN, LabelMap, Row, first_of, read_index, split_folders

LABEL_COLUMNS = ("instrument", "label", "class")

# Readers of published layouts, as "module:function". Each takes a folder, and gives its tones or None.
LAYOUTS: tuple[str, ...] = ("timbrel_training.corpora.nsynth:read_nsynth",)


@dataclass(frozen=True)
class Tone:
    path: Path
    label: str
    source: str  # one instrument in one place: validation keeps it on one side
    split: str = TRAIN


def read_tones(data: StrPath, *, classes: Sequence[str] | None = None, label_map: LabelMap | None = None) -> list[Tone]:
    """The tones of every split, from a CSV index, a published layout, or one folder per class.

    In a class's folder, each subfolder is a source. A file with no source stands alone.
    """
    tones = _read_any(Path(data))
    if label_map:
        tones = [replace(tone, label=label) for tone in tones if (label := label_map.get(tone.label, tone.label))]
    tones = _one_spelling(tones)
    if classes:
        known = sorted({tone.label for tone in tones})
        wanted = {name.casefold() for name in classes}
        if missing := wanted - {name.casefold() for name in known}:
            raise TimbrelError(f"{data} has no class {min(missing)!r}; its classes are {', '.join(known)}")
        tones = [tone for tone in tones if tone.label.casefold() in wanted]
    if not tones:
        raise TimbrelError(f"{data} has no labelled audio: it needs a CSV index, or one folder of audio per class")
    return tones


def _read_any(data: Path) -> list[Tone]:
    for layout in LAYOUTS if data.is_dir() else ():
        if found := resolve_name(layout)(data):
            return list(found)
    folder, rows = read_index(data)
    if rows is not None:
        return [_from_row(row, data) for row in rows]
    tones = []
    for path in audio_files(folder):
        split, folders = split_folders(folder, path)
        if folders:
            source = folders[1] if len(folders) > 1 else f"{folders[0]}/{path.stem}"
            tones.append(Tone(path, folders[0], source, split))
    return tones


def _from_row(row: Row, data: Path) -> Tone:
    label = first_of(row, LABEL_COLUMNS)
    if not label:
        raise TimbrelError(f"the index of {data} gives {Path(row['path']).name} no `instrument` or `label`")
    return Tone(Path(row["path"]), label, row.get("source") or row["path"], row["split"])


def _one_spelling(tones: list[Tone]) -> list[Tone]:
    """`Piano` and `piano` are one class, spelled as it first was."""
    spellings: dict[str, str] = {"none": "none"}
    return [replace(tone, label=spellings.setdefault(tone.label.casefold(), tone.label)) for tone in tones]
