"""The way out to one client. Nothing that puts a message here ever waits for that client."""

import asyncio
import json
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from timbrel.daemon.faults import Fault
from timbrel.daemon.listeners import Message
from timbrel.daemon.settings import Limits

NORMAL_CLOSE = 1000


class Outbox:
    def __init__(self, socket: WebSocket, limits: Limits) -> None:
        self._socket, self._limits = socket, limits
        self._messages: deque[Message] = deque()
        self._filled = asyncio.Event()
        self._close_code: int | None = None
        self.writer = asyncio.create_task(self._write())  # ends once the socket is closed, or the client has gone

    def put(self, messages: Iterable[Message]) -> None:
        if self._close_code is not None:
            return
        self._messages.extend(messages)
        self._filled.set()
        if len(self._messages) > self._limits.unread_events:
            self._messages.clear()
            self.close(Fault("too_slow", f"more than {self._limits.unread_events:,} events were left unread"))

    def close(self, fault: Fault | None = None) -> None:
        """Send what is waiting, then the fault if there is one, and close. A client that reads none is let go."""
        if self._close_code is not None:
            return
        if fault:
            self._messages.append(fault.to_dict())
        self._close_code = fault.close_code if fault else NORMAL_CLOSE
        self._filled.set()
        timer = asyncio.get_running_loop().call_later(self._limits.idle_seconds, self.writer.cancel)
        self.writer.add_done_callback(lambda _: timer.cancel())

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError, OSError):
            while self._close_code is None or self._messages:
                await self._filled.wait()
                while self._messages:
                    await self._socket.send_text(json.dumps(self._messages.popleft()))
                self._filled.clear()
            await self._socket.close(self._close_code)
