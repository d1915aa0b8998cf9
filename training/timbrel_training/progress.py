"""Showing how long work is going, on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

LOG_SECONDS = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track[T](items: Iterable[T], title: str, total: int, size: Callable[[T], int] = lambda _: 1) -> Iterator[T]:
    """A bar on a terminal, and a line now and then in a log. The items' sizes add up to `total`."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True)) as bar:
            task = bar.add_task(title, total=total)
            for item in items:
                yield item
                bar.advance(task, size(item))
        return
    say(f"{title} ...")
    said = start = time.monotonic()
    done = 0
    for item in items:
        yield item
        done += size(item)
        if time.monotonic() - said > LOG_SECONDS:
            said = time.monotonic()
            left = timedelta(seconds=round((said - start) * (total - done) / done))
            say(f"{title}: {done} of {total}, {left} left")
