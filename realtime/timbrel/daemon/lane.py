"""One stream's queue of work: its audio and commands, in the order they came."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from timbrel.audio.pcm import PcmDecoder
from timbrel.daemon.listeners import Message, StreamListener
from timbrel.daemon.protocol import Command, Opening

# With this much waiting, the socket is no longer read, and TCP slows the sender.
BACKLOG_SECONDS, BACKLOG_ITEMS = 5, 32
# Two frames in one run of a network cost little more than one: most of the time goes on fetching its weights.
WORTHWHILE_SECONDS = 0.039


class Job(NamedTuple):
    lane: Lane
    work: bytes | Command


class Lane:
    """The queue belongs to the event loop. `listener` and `pcm` belong to the thread that holds the lane's job."""

    def __init__(self, opening: Opening, listener: StreamListener, deliver: Callable[[list[Message]], None]) -> None:
        self.listener, self.deliver = listener, deliver
        self.pcm = PcmDecoder(opening.encoding)
        self.bytes_per_second = opening.sample_rate * self.pcm.frame_bytes
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.scheduled = False
        self.ripening: asyncio.TimerHandle | None = None
        self.waiting_since = 0.0
        self.room = asyncio.Event()
        self.room.set()
        self._queue: deque[bytearray | Command] = deque()
        self._bytes = 0

    @property
    def has_work(self) -> bool:
        return bool(self._queue) and not self.done.done()

    @property
    def ripe(self) -> bool:
        """Whether a command waits, or enough audio to be worth a run."""
        commanded = any(isinstance(work, Command) for work in self._queue)
        return commanded or self._bytes >= WORTHWHILE_SECONDS * self.bytes_per_second

    def put(self, work: bytes | Command) -> None:
        if not self._queue:
            self.waiting_since = time.monotonic()
        if isinstance(work, Command):
            self._queue.append(work)
        else:
            if not self._queue or not isinstance(last := self._queue[-1], bytearray):
                self._queue.append(last := bytearray())
            last += work
            self._bytes += len(work)
        if self._full():
            self.room.clear()

    def take(self, seconds: float) -> Job:
        """The next command, or up to `seconds` of audio."""
        head = self._queue[0]
        work: bytes | Command
        if isinstance(head, Command):
            work = head
            self._queue.popleft()
        else:
            work = bytes(head[: round(seconds * self.bytes_per_second)])
            del head[: len(work)]
            self._bytes -= len(work)
            if not head:
                self._queue.popleft()
        if not self._full():
            self.room.set()
        return Job(self, work)

    def _full(self) -> bool:
        return self._bytes > BACKLOG_SECONDS * self.bytes_per_second or len(self._queue) > BACKLOG_ITEMS
