"""Reading users' text, and writing outputs so that nothing is lost."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from timbrel.errors import TimbrelError

StrPath = str | os.PathLike[str]


def decode_text(data: bytes, *, name: str) -> str:
    """Text from bytes in whatever encoding they were saved; `name` is for the error."""
    from charset_normalizer import from_bytes

    match = from_bytes(data).best()
    if match is None:
        raise TimbrelError(f"{name} is not a text file")
    return str(match)


def read_text(path: StrPath) -> str:
    try:
        return decode_text(Path(path).read_bytes(), name=str(path))
    except OSError as error:
        raise TimbrelError(f"cannot read {path}: {error.strerror}") from error


def check_output(path: StrPath, *, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before the work starts, an output that has no folder or would replace an input."""
    path = Path(path)
    if path.is_dir():
        raise TimbrelError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise TimbrelError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise TimbrelError(f"cannot write {path}: it is also an input")


@contextmanager
def atomic_output(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `path` only if the block succeeds."""
    path = Path(path)
    scratch = path.with_name(f".timbrel-{os.urandom(6).hex()}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise TimbrelError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with atomic_output(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
