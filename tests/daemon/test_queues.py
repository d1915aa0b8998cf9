import asyncio
import json

from timbrel.daemon.lane import BACKLOG_SECONDS, Lane
from timbrel.daemon.outbox import Outbox
from timbrel.daemon.protocol import Command, Opening
from timbrel.daemon.settings import Limits


class StalledSocket:
    def __init__(self):
        self.sent, self.code, self.reading = [], None, asyncio.Event()

    async def send_text(self, text):
        await self.reading.wait()
        self.sent.append(json.loads(text))

    async def close(self, code):
        self.code = code


def test_a_client_that_falls_behind_is_told_so_and_its_queue_is_dropped():
    async def scenario():
        socket = StalledSocket()
        outbox = Outbox(socket, Limits(unread_events=10))
        for number in range(100):
            outbox.put([{"type": "label", "time": number}])
            await asyncio.sleep(0)
        socket.reading.set()
        await outbox.writer
        return socket

    socket = asyncio.run(scenario())
    assert [event.get("code") for event in socket.sent] == [None, "too_slow"]
    assert socket.code == 1008


def test_a_client_that_never_reads_is_let_go():
    async def scenario():
        outbox = Outbox(StalledSocket(), Limits(idle_seconds=0.01))
        outbox.put([{"type": "ready"}])
        outbox.close()
        await asyncio.wait([outbox.writer], timeout=30)
        return outbox.writer.cancelled()

    assert asyncio.run(scenario())


def test_a_lane_keeps_its_order_and_has_no_room_past_its_backlog():
    async def scenario():
        lane = Lane(Opening(sample_rate=8000), None, None)
        for work in (b"ab", b"cd", Command("hold", 1), bytes(16000 * (BACKLOG_SECONDS + 1))):
            lane.put(work)
        assert not lane.room.is_set()
        assert [lane.take(2).work for _ in range(3)] == [b"abcd", Command("hold", 1), bytes(32000)]
        assert lane.room.is_set()

    asyncio.run(scenario())
