"""Stream a sound file to the daemon and print its labels: python client.py ws://127.0.0.1:8765 song.wav"""

import asyncio
import json
import sys

import soundfile
from websockets.asyncio.client import ClientConnection, connect


async def send(socket: ClientConnection, path: str) -> None:
    with soundfile.SoundFile(path) as sound:
        await socket.send(json.dumps({"model": "instruments", "sample_rate": sound.samplerate, "encoding": "f32le"}))
        for block in sound.blocks(4096, dtype="float32", always_2d=True):
            await socket.send(block.mean(axis=1).tobytes())
    await socket.send('{"eof": 1}')


async def main(address: str, path: str) -> None:
    async with connect(f"{address}/v1/stream") as socket, asyncio.TaskGroup() as tasks:
        tasks.create_task(send(socket, path))
        async for message in socket:
            print(message)


asyncio.run(main(*sys.argv[1:]))
