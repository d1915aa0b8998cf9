"""What all corpora share: audio files in folders, a CSV index, splits and label maps."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain, dropwhile
from pathlib import Path
from typing import Protocol

from timbrel.audio.folder import AUDIO_SUFFIXES, audio_files
from timbrel.errors import TimbrelError
from timbrel.files import StrPath, read_text

TRAIN, DEV = "train", "dev"
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("dev", "val", "valid", "validation"), DEV),
    **dict.fromkeys(("test", "testing"), "test"),
}
PATH_COLUMNS = ("path", "file", "filename")

Row = dict[str, str]
LabelMap = dict[str, str]


class InSplit(Protocol):
    @property
    def split(self) -> str: ...


def read_table(path: Path) -> list[list[str]]:
    """The cells of a CSV file that has commas, semicolons or tabs between them. Empty rows are left out."""
    text = read_text(path).strip()
    try:
        delimiter = csv.Sniffer().sniff(max(text.splitlines()[:5], key=_delimiters), ",;\t").delimiter
    except csv.Error, ValueError:
        delimiter = ","
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        return [cells for row in rows if any(cells := [cell.strip() for cell in row])]
    except csv.Error as error:
        raise TimbrelError(f"{path} is not a CSV file: {error}") from error


def _delimiters(line: str) -> int:
    return min(2, sum(map(line.count, ",;\t")))


def read_index(data: StrPath) -> tuple[Path, list[Row] | None]:
    """A corpus's folder, and the rows of its index if it has one. `data` is the folder or the index itself.

    Column names are in lower case. Each row has a `path` that exists, and a `split`, which is `train` by default.
    """
    data = Path(data)
    if not data.exists():
        raise TimbrelError(f"there is no folder or index {data}")
    folder = data if data.is_dir() else data.parent
    candidates = sorted(folder.glob("[!.]*.[cCtT][sS][vV]")) if data.is_dir() else [data]
    # Rows above the one that names the columns are a title.
    found = {path: list(dropwhile(lambda row: _path_column(row) is None, read_table(path))) for path in candidates}
    tables = {path: table for path, table in found.items() if table}
    if len(tables) > 1:
        raise TimbrelError(f"{folder} has several indexes ({', '.join(path.name for path in tables)}); name one")
    if not tables:
        for path in candidates:
            # Passing over an index would take its folders for classes, and lose its splits.
            if path == data or any(Path(cell).suffix.lower() in AUDIO_SUFFIXES for cell in chain(*read_table(path))):
                raise TimbrelError(f"{path} is not an index: its first row must name a `path` column")
        return folder, None
    [(index, (header, *body))] = tables.items()
    if not body:
        raise TimbrelError(f"{index} lists no recordings")
    return folder, [_read_row(index, header, cells, number) for number, cells in enumerate(body, 2)]


def _path_column(header: list[str]) -> int | None:
    names = [name.lower() for name in header]
    return next((names.index(name) for name in PATH_COLUMNS if name in names), None)


def _read_row(index: Path, header: list[str], cells: list[str], number: int) -> Row:
    if any(cells[len(header) :]):
        raise TimbrelError(f"row {number} of {index} has more cells than its first row; quote cells that hold commas")
    cells = cells + [""] * (len(header) - len(cells))
    row = {name.lower(): cell for name, cell in zip(header, cells, strict=False)}
    typed = cells[_path_column(header) or 0]
    path = index.parent / typed.replace("\\", "/")
    try:
        found = path.is_file()
    except OSError:
        found = False
    if not found:
        raise TimbrelError(f"row {number} of {index} names {typed!r:.200}, which is not a file")
    split = row.get("split", TRAIN).lower()
    if not split:
        raise TimbrelError(f"row {number} of {index} has no split; give it `train`, `dev` or `test`")
    return row | {"path": str(path), "split": SPLIT_NAMES.get(split, split)}


def split_folders(folder: Path, path: Path) -> tuple[str, tuple[str, ...]]:
    """The split that a top folder such as `train` or `test` gives a file, and the folders below that one."""
    parts = path.relative_to(folder).parts[:-1]
    if parts and parts[0].lower() in SPLIT_NAMES:
        return SPLIT_NAMES[parts[0].lower()], parts[1:]
    return TRAIN, parts


def in_split[Item: InSplit](items: Iterable[Item], split: str) -> list[Item]:
    """The items of one split, or of every split for `all`."""
    return [item for item in items if split in (item.split, "all")]


def read_sounds(data: StrPath, split: str = TRAIN) -> list[Path]:
    """Unlabelled audio, such as noises or room responses. Without an index, every file serves any split."""
    folder, rows = read_index(data)
    if rows is None or all(row["split"] == TRAIN for row in rows):
        paths = audio_files(folder) if rows is None else [Path(row["path"]) for row in rows]
    else:
        paths = [Path(row["path"]) for row in rows if split in (row["split"], "all")]
    if not paths:
        raise TimbrelError(f"{data} has no audio files for the {split} split")
    return paths


def read_label_map(path: StrPath) -> LabelMap:
    """Two columns: a label as the corpus spells it, then what to call it. An empty second cell leaves it out."""
    rows = read_table(Path(path))
    if not rows or any(any(row[2:]) for row in rows) or all(len(row) < 2 for row in rows):
        raise TimbrelError(f"{path} is not a label map: each row needs a label, a comma, and its new name")
    return {row[0]: "".join(row[1:2]) for row in rows}


def first_of(row: Row, columns: Sequence[str], default: str = "") -> str:
    return next((row[column] for column in columns if row.get(column)), default)
