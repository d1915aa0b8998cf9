"""The WebSocket routes: a live stream, and a viewer of one."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager

from starlette.websockets import WebSocket, WebSocketDisconnect

from timbrel.daemon.catalogue import Catalogue
from timbrel.daemon.engine import Engine
from timbrel.daemon.faults import Fault, as_fault
from timbrel.daemon.lane import Lane
from timbrel.daemon.listeners import Message, open_listener
from timbrel.daemon.metrics import Metrics
from timbrel.daemon.outbox import Outbox
from timbrel.daemon.protocol import Command, parse_command, parse_opening
from timbrel.daemon.rooms import NEW_SONG, Rooms
from timbrel.daemon.settings import MEGABYTE, Limits

END = Command("eof", 1)
FLUSH_SECONDS = 5.0  # for the last events of streams that a shutdown cuts short


class Sockets:
    def __init__(self, catalogue: Catalogue, limits: Limits, metrics: Metrics) -> None:
        self._catalogue, self._limits, self._metrics = catalogue, limits, metrics
        self._streams: set[asyncio.Task[object]] = set()
        self._engine, self._rooms = Engine(metrics, self._streams), Rooms(limits)
        # One thread: reading lyrics is plain Python, and several at once would crowd the live streams out.
        self._opener = ThreadPoolExecutor(1, "timbrel-open")
        self._cut_short = asyncio.Event()
        self.draining = False
        metrics.streams.set_function(lambda: len(self._streams))

    async def stream(self, socket: WebSocket) -> None:
        with ExitStack() as stack:
            async with self._answering(socket) as outbox:
                stack.enter_context(self._stream_slot())
                await self._run_stream(socket, outbox)

    async def view(self, socket: WebSocket) -> None:
        async with self._answering(socket) as outbox:
            with self._rooms.watch(socket.query_params.get("key", ""), outbox):
                with self._metrics.viewers.track_inprogress():
                    heard = asyncio.create_task(socket.receive())
                    await _first(heard, watching=[outbox.writer])
                if heard.done() and heard.result()["type"] == "websocket.receive":
                    raise Fault("forbidden", "a viewer only watches, and sends nothing")

    async def drain(self, seconds: float) -> None:
        """Admit no more streams. Those that do not end within `seconds` get their last events, and are closed."""
        self.draining = True
        for timeout in (seconds, FLUSH_SECONDS):
            if self._streams:
                await asyncio.wait(self._streams, timeout=timeout)
            self._cut_short.set()

    def close(self) -> None:
        self._engine.close()
        self._opener.shutdown(cancel_futures=True)

    @asynccontextmanager
    async def _answering(self, socket: WebSocket) -> AsyncIterator[Outbox]:
        """Accept the socket; at the end, send any fault as an event and close."""
        await socket.accept()
        outbox = Outbox(socket, self._limits)
        try:
            yield outbox
        except WebSocketDisconnect:
            outbox.writer.cancel()
        except Exception as error:
            fault = as_fault(error)
            self._metrics.faults.labels(fault.code).inc()
            outbox.close(fault)
        finally:
            outbox.close()
        await asyncio.wait([outbox.writer])

    @contextmanager
    def _stream_slot(self) -> Iterator[None]:
        if self.draining:
            raise Fault("shutting_down", "the daemon is shutting down")
        if len(self._streams) >= self._limits.streams:
            raise Fault("busy", f"the daemon has its limit of {self._limits.streams} streams; try again later")
        task = asyncio.current_task()
        assert task
        self._streams.add(task)
        try:
            yield
        finally:
            self._streams.discard(task)

    async def _run_stream(self, socket: WebSocket, outbox: Outbox) -> None:
        first = await self._receive(socket)
        opening = parse_opening(first if isinstance(first, str) else None, self._limits)
        with ExitStack() as stack:
            key = socket.query_params.get("key")
            room = None if key is None else stack.enter_context(self._rooms.host(key))
            loop = asyncio.get_running_loop()
            listener = await loop.run_in_executor(self._opener, open_listener, opening, self._catalogue)

            def deliver(messages: list[Message]) -> None:
                outbox.put(message for message in messages if opening.layout or message["type"] != NEW_SONG)
                if room:
                    room.tell(messages)

            outbox.put([{"type": "ready"}])
            deliver(listener.greeting())
            lane = Lane(opening, listener, deliver)
            stack.callback(lane.done.cancel)
            await self._run_lane(socket, lane, outbox)

    async def _run_lane(self, socket: WebSocket, lane: Lane, outbox: Outbox) -> None:
        reader, cut_short = asyncio.create_task(self._read(socket, lane)), asyncio.create_task(self._cut_short.wait())
        await _first(reader, cut_short, watching=[lane.done, outbox.writer])
        ending = reader.exception() if reader.done() else Fault("shutting_down", "the daemon is shutting down")
        if isinstance(ending, WebSocketDisconnect) or outbox.writer.done():
            raise WebSocketDisconnect
        # However the stream ends, the audio that came before gets its events.
        self._engine.submit(lane, END)
        await lane.done
        if ending:
            raise ending

    async def _read(self, socket: WebSocket, lane: Lane) -> None:
        while True:
            data = await self._receive(socket)
            work = parse_command(data, self._limits) if isinstance(data, str) else data
            if isinstance(work, Command) and work.name == END.name:
                return
            self._engine.submit(lane, work)
            await lane.room.wait()

    async def _receive(self, socket: WebSocket) -> str | bytes:
        try:
            async with asyncio.timeout(self._limits.idle_seconds):
                message = await socket.receive()
        except TimeoutError:
            raise Fault("idle", f"nothing came for {self._limits.idle_seconds:g} s") from None
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        data: str | bytes = message["text"] if message.get("bytes") is None else message["bytes"]
        if len(data) > self._limits.message_megabytes * MEGABYTE:
            raise Fault("too_large", f"a message may hold {self._limits.message_megabytes} MB; send shorter pieces")
        return data


async def _first(*tasks: asyncio.Future, watching: list[asyncio.Future]) -> None:
    """Wait until any of `tasks` or `watching` is done, then ask the other `tasks` to stop."""
    try:
        await asyncio.wait([*tasks, *watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
