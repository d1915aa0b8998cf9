"""Reading users' text, and writing outputs so that nothing is lost."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from timbrel.errors import TimbrelError

StrPath = str | os.PathLike[str]

MAX_TEXT_BYTES = 64 << 20
# Left to weigh every encoding, the library misreads short texts: "café" in CP1252 becomes UTF-16.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode_text(data: bytes, *, name: str) -> str:
    """Text from UTF-8, UTF-16 or CP1252 bytes; `name` is for the error."""
    from charset_normalizer import from_bytes

    # Lyrics and tables look messy to the library, so its threshold for mess is lifted.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    # Another script's code page reads as CP1252 too, as runs of accented letters that no Western word has.
    if match is None or "\0" in str(match) or (match.encoding == "cp1252" and re.search(rb"[\xc0-\xff]{4}", data)):
        raise TimbrelError(f"{name} is not a text file, or its encoding is unknown; save it as UTF-8")
    return str(match)


def read_text(path: StrPath) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise TimbrelError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_TEXT_BYTES:
        raise TimbrelError(f"{path} is larger than {MAX_TEXT_BYTES >> 20} MB, the limit for a text file")
    return decode_text(data, name=str(path))


def check_output(path: StrPath, *, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before the work starts, an output that has no folder or would replace an input."""
    path = Path(path)
    if path.is_dir():
        raise TimbrelError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise TimbrelError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise TimbrelError(f"cannot write {path}: there is no permission to write in {path.parent}")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise TimbrelError(f"cannot write {path}: it is also an input")


@contextmanager
def atomic_output(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link stays a link
    scratch = target.with_name(f".timbrel-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        if target.exists() and not target.is_file():
            raise TimbrelError(f"cannot write {path}: it is a folder or a device, not a file")
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())  # or a power cut could leave the new name on an empty file
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise TimbrelError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: StrPath, text: str) -> None:
    with atomic_output(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="")
