"""Showing how long work is going, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

LOG_SECONDS = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track[T](items: Iterable[T], title: str, total: int) -> Iterator[T]:
    """A bar on a terminal, and a line now and then in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track as bar

        yield from bar(items, title, total, console=Console(stderr=True))
        return
    say(f"{title} ...")
    said = start = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - said > LOG_SECONDS:
            said = time.monotonic()
            left = timedelta(seconds=round((said - start) * (total - done) / done))
            say(f"{title}: {done} of {total}, {left} left")
