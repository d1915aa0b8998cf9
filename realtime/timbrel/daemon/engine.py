"""Runs all live streams off the event loop, in batches.

A batch is whatever is waiting when a thread comes free. So as the load rises, the batches grow and each frame
costs less.
"""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from timbrel.arrays import Floats
from timbrel.daemon.faults import Fault
from timbrel.daemon.lane import Job, Lane
from timbrel.daemon.listeners import Message
from timbrel.daemon.metrics import Metrics
from timbrel.daemon.protocol import Command
from timbrel.errors import TimbrelError
from timbrel.recognize.posteriors import feed_together

THREADS = min(2, os.process_cpu_count() or 1)  # while one is in the model, the other can hold the interpreter
BATCH_STREAMS = 16
CROWD, GATHER_SECONDS = 4, 0.01  # from this many streams on, a batch that is not full waits this long to fill
RIPENING_SECONDS = 0.03  # the longest that a scrap of audio waits for more
# The audio in one batch, shared among its streams: a client that sends a whole file delays the live ones little.
BATCH_SECONDS = 2.0

Outcome = list[Message] | Exception


class Engine:
    def __init__(self, metrics: Metrics, streams: Sized) -> None:
        self._metrics, self._streams = metrics, streams
        self._threads = ThreadPoolExecutor(THREADS, "timbrel-engine")
        self._ready: deque[Lane] = deque()
        self._running = 0
        self._gathering: asyncio.TimerHandle | None = None

    def submit(self, lane: Lane, work: bytes | Command) -> None:
        lane.put(work)
        self._consider(lane)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _consider(self, lane: Lane) -> None:
        if lane.scheduled or not lane.has_work:
            return
        if lane.ripe:
            self._enlist(lane)
        elif not lane.ripening:
            lane.ripening = asyncio.get_running_loop().call_later(RIPENING_SECONDS, self._enlist, lane)

    def _enlist(self, lane: Lane) -> None:
        if lane.ripening:
            lane.ripening.cancel()
        lane.scheduled, lane.ripening = True, None
        self._ready.append(lane)
        self._schedule()

    def _schedule(self) -> None:
        if not self._ready or self._running >= THREADS:
            return
        if len(self._streams) < CROWD or len(self._ready) >= BATCH_STREAMS:
            self._start_batches()
        elif not self._gathering:
            self._gathering = asyncio.get_running_loop().call_later(GATHER_SECONDS, self._start_batches)

    def _start_batches(self) -> None:
        if self._gathering:
            self._gathering.cancel()
            self._gathering = None
        loop = asyncio.get_running_loop()
        while self._ready and self._running < THREADS:
            taken = (self._ready.popleft() for _ in range(min(len(self._ready), BATCH_STREAMS)))
            if lanes := [lane for lane in taken if lane.has_work]:
                oldest = min(lane.waiting_since for lane in lanes)
                jobs = [lane.take(BATCH_SECONDS / len(lanes)) for lane in lanes]
                self._running += 1
                self._threads.submit(self._run, loop, jobs, oldest)

    def _run(self, loop: asyncio.AbstractEventLoop, jobs: list[Job], oldest: float) -> None:
        loop.call_soon_threadsafe(self._finish, jobs, run_batch(jobs), oldest)

    def _finish(self, jobs: list[Job], outcomes: list[Outcome], oldest: float) -> None:
        seconds = 0.0
        for (lane, work), outcome in zip(jobs, outcomes, strict=True):
            if lane.done.done():  # its client has left
                continue
            if isinstance(outcome, Exception):
                lane.done.set_exception(outcome)
                continue
            if outcome:
                lane.deliver(outcome)
            if not isinstance(work, Command):
                seconds += len(work) / lane.bytes_per_second
            elif work.name == "eof":
                lane.done.set_result(None)
            lane.scheduled = False
            self._consider(lane)
        self._metrics.audio.inc(seconds)
        self._metrics.delay.observe(time.monotonic() - oldest)
        self._running -= 1
        self._schedule()


def run_batch(jobs: Sequence[Job]) -> list[Outcome]:
    """Each job's messages, or its error: one stream's fault leaves the others untouched."""
    outcomes: dict[Lane, Outcome] = {}
    by_model: dict[object, dict[Lane, Floats]] = {}
    for lane, work in jobs:
        if isinstance(work, Command):
            outcomes[lane] = _attempt(_obey, lane, work)
        elif isinstance(samples := _attempt(lane.pcm.feed, work), Exception):
            outcomes[lane] = samples
        else:
            by_model.setdefault(lane.listener.stream.model, {})[lane] = samples[:, 0]
    for chunks in by_model.values():
        rows = _attempt(feed_together, [lane.listener.stream for lane in chunks], list(chunks.values()))
        for place, lane in enumerate(chunks):
            outcomes[lane] = rows if isinstance(rows, Exception) else _attempt(lane.listener.decode, rows[place])
    return [outcomes[job.lane] for job in jobs]


def _obey(lane: Lane, command: Command) -> list[Message]:
    if command.name == "eof":
        return lane.listener.flush()
    try:
        return lane.listener.obey(command)
    except TimbrelError as error:  # an operator's slip must not end the show
        return [Fault("bad_command", str(error)).to_dict()]


def _attempt[Result](function: Callable[..., Result], *args: Any) -> Result | Exception:
    try:
        return function(*args)
    except Exception as error:
        return error
