"""The record of what a folder run wrote, by which a later run tells its own files from the user's."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from timbrel.errors import TimbrelError

LEDGER_NAME = ".timbrel-ledger.jsonl"


class Entry(NamedTuple):
    """`recipe` is a digest of everything that the file was made from."""

    recipe: str
    confidence: float
    doubtful_lines: int


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


class Ledger:
    """Entries are only ever appended, each before its file is written, so a run can be killed at any moment."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / LEDGER_NAME
        self._entries: dict[str, dict[str, Entry]] = {}
        for row in self._path.read_bytes().splitlines() if self._path.is_file() else ():
            with suppress(ValueError, TypeError):
                name, content, recipe, confidence, doubtful_lines = json.loads(row)
                self._entries.setdefault(name, {})[content] = Entry(recipe, float(confidence), int(doubtful_lines))

    def __contains__(self, path: object) -> bool:
        """Whether Timbrel has ever written `path`."""
        return isinstance(path, Path) and path.is_relative_to(self._folder) and self._name(path) in self._entries

    def entry(self, path: Path) -> Entry | None:
        """How the file at `path` was made, if it is still as Timbrel wrote it."""
        if path not in self or not path.is_file():
            return None
        return self._entries[self._name(path)].get(digest(path.read_bytes()))

    def record(self, path: Path, text: str, entry: Entry) -> None:
        name, content = self._name(path), digest(text.encode(errors="replace"))
        try:
            with self._path.open("a", encoding="utf-8") as file:
                # The line break comes first, in case a killed run left half a row.
                file.write("\n" + json.dumps([name, content, *entry]))
        except OSError as error:
            raise TimbrelError(f"cannot write {self._path}: {error.strerror}") from error
        self._entries.setdefault(name, {})[content] = entry

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()
