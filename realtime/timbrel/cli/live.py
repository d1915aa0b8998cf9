"""What the live commands share: a loop over a source that ends calmly, and the way out for events."""

import json
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from timbrel.arrays import Floats
from timbrel.audio.source import Source
from timbrel.cli.main import discard_stdout
from timbrel.errors import TimbrelError
from timbrel.events import Event

REPORTED_LOSS = 0.01  # seconds


class _Stopped(BaseException):
    pass


def blocks(source: Source) -> Iterator[Floats]:
    """The source's blocks. A live source ends calmly, so that the caller can flush and save what it heard.

    Ctrl-C and SIGTERM are its normal end. A fault, such as an unplugged device, is raised when the command returns.
    A file that is interrupted is a job left undone, and gets no such help.
    """
    if not source.live:
        yield from source
        return
    waiting, stopping = True, False

    def stop(*_: object) -> None:
        nonlocal stopping
        stopped_before, stopping = stopping, True
        if waiting:
            raise _Stopped
        if stopped_before:
            raise KeyboardInterrupt

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    heard, reported = False, 0.0
    try:
        for block in source:
            waiting, heard = False, True
            if source.lost_seconds >= reported + REPORTED_LOSS:
                lost, reported = source.lost_seconds - reported, source.lost_seconds
                print(f"timbrel: lost {lost:.2f} s of sound to an overflow; later times are right", file=sys.stderr)
            yield block
            waiting = True
            if stopping:
                return
    except _Stopped:
        return
    except TimbrelError as error:
        if not heard:
            raise
        _raise_on_return(error)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _raise_on_return(error: TimbrelError) -> None:
    def fail() -> None:
        raise error

    click.get_current_context().call_on_close(fail)


@contextmanager
def printing(*, saving: bool) -> Iterator[None]:
    """Around the printing of events: a reader that leaves ends the command, unless a file is still wanted."""
    try:
        yield
    except BrokenPipeError:
        if not saving:
            raise
        discard_stdout()


class EventOutput:
    """Prints events as JSON lines, flushed at once, and sends them as OSC; each only if asked."""

    def __init__(self, as_json: bool, osc: str | None = None) -> None:
        self._as_json = as_json
        self._osc = None
        if osc is not None:
            from timbrel.osc import OscSender

            self._osc = OscSender(osc)

    def send(self, events: Sequence[Event]) -> None:
        if self._osc:
            self._osc.send(events)
        if self._as_json and events:
            print("\n".join(json.dumps(event.to_dict()) for event in events), flush=True)
