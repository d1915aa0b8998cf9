"""Viewers: second screens that watch a stream, which they find by its key."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from timbrel.daemon.faults import Fault
from timbrel.daemon.listeners import Message
from timbrel.daemon.outbox import Outbox
from timbrel.daemon.settings import Limits

KEY = re.compile(r"[A-Za-z0-9_-]{16,128}")
NEW_SONG = "lyrics"


class Room:
    def __init__(self) -> None:
        self.viewers: set[Outbox] = set()
        self.latest: dict[str, Message] = {}  # of each type, oldest first: all that a late viewer needs

    def tell(self, messages: list[Message]) -> None:
        messages = [message for message in messages if message["type"] != "error"]
        for message in messages:
            if message["type"] == NEW_SONG:
                self.latest.clear()
            self.latest.pop(message["type"], None)
            self.latest[message["type"]] = message
        for viewer in self.viewers:
            viewer.put(messages)


class Rooms:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._rooms: dict[str, Room] = {}

    @contextmanager
    def host(self, key: str) -> Iterator[Room]:
        if not KEY.fullmatch(key):
            raise Fault("bad_request", "a key is 16 to 128 letters, digits, - or _, and hard to guess")
        if key in self._rooms:
            raise Fault("key_in_use", "another stream is already singing with this key; stop it first")
        room = self._rooms[key] = Room()
        try:
            yield room
        finally:
            for viewer in self._rooms.pop(key).viewers:
                viewer.close()

    @contextmanager
    def watch(self, key: str, viewer: Outbox) -> Iterator[None]:
        if key not in self._rooms:
            raise Fault("not_found", "no stream has this key just now")
        room = self._rooms[key]
        if len(room.viewers) >= self._limits.viewers:
            raise Fault("busy", f"this stream has its limit of {self._limits.viewers} viewers")
        viewer.put([{"type": "ready"}, *room.latest.values()])
        room.viewers.add(viewer)
        try:
            yield
        finally:
            room.viewers.discard(viewer)
