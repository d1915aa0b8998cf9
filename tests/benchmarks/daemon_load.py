"""Many singers at once on one daemon, over loopback: the delay that it adds, its CPU and its memory.

    python tests/benchmarks/daemon_load.py SONG LYRICS [--streams 1,32,64] [--seconds 20] [--aligning]

Each client sends the song in 20 ms messages at the pace of the sound, round and round. An event's added delay runs
from when the audio that decides it was due to be sent until the client has the event. CPU and memory come from
/metrics, and so need Linux. The clients share the machine with the daemon.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

import click
import numpy as np
from websockets.asyncio.client import connect

sys.path.insert(0, str(Path(__file__).parents[1]))

import timbrel
from support.daemon import running_daemon
from support.toy_models import s16le
from timbrel.audio.file import read_audio
from timbrel.files import read_text

RATE, CHUNK_SECONDS = 48000, 0.02
CHUNK = round(RATE * CHUNK_SECONDS)
WARM_UP_SECONDS = 2


def inherent_delay(samples, lyrics, model):
    """How much audio past an event's own time the library needs before it gives that event."""
    follower = timbrel.Follower(lyrics, RATE, model=model)
    for end in range(CHUNK, len(samples), CHUNK):
        for event in follower.feed(samples[end - CHUNK : end]):
            if event.type == "word":
                return end / RATE - event.time
    raise SystemExit("the follower found no word in this song")


async def sing(socket, chunks, first, start, seconds):
    for count in range(round(seconds / CHUNK_SECONDS)):
        await asyncio.sleep(start + (count + 1) * CHUNK_SECONDS - time.monotonic())
        await socket.send(chunks[(first + count) % len(chunks)])
    await socket.send('{"eof": 1}')


async def hear(socket, start, seconds, inherent, delays):
    async for message in socket:
        arrived, event = time.monotonic(), json.loads(message)
        assert event["type"] != "error", event
        if WARM_UP_SECONDS < event["time"] < seconds - 1:
            delays.append(arrived - (start + event["time"] + inherent))


async def keep_aligning(daemon, song, lyrics, until):
    while time.monotonic() < until:
        (await asyncio.to_thread(daemon.align, song, lyrics)).raise_for_status()


async def measure(daemon, chunks, lyrics, streams, seconds, inherent, song_to_align):
    async def metric(name):
        return await asyncio.to_thread(daemon.metric, name)

    sockets = [await connect(f"ws://127.0.0.1:{daemon.port}/v1/stream", proxy=None) for _ in range(streams)]
    for socket in sockets:
        await socket.send(json.dumps({"sample_rate": RATE, "encoding": "s16le", "lyrics": lyrics}))
        assert json.loads(await socket.recv()) == {"type": "ready"}
    delays, rng, cpu = [], np.random.default_rng(0), await metric("process_cpu_seconds_total")
    async with asyncio.TaskGroup() as tasks:
        for number, socket in enumerate(sockets):
            start = time.monotonic() + 0.1 + rng.uniform(0, CHUNK_SECONDS)
            first = len(chunks) * (2 * number + 1) // (2 * streams)
            tasks.create_task(sing(socket, chunks, first, start, seconds))
            tasks.create_task(hear(socket, start, seconds, inherent, delays))
        if song_to_align:
            tasks.create_task(keep_aligning(daemon, song_to_align, lyrics, time.monotonic() + seconds))
        memory = []
        for share in (0.25, 0.7):
            await asyncio.sleep(share * seconds)
            memory.append(await metric("process_resident_memory_bytes") / 1e6)
    cpu = (await metric("process_cpu_seconds_total") - cpu) / seconds
    median, worst = 1000 * np.percentile(delays, [50, 99])
    return (
        f"| {streams} | {len(delays)} | {median:.0f} ms | {worst:.0f} ms | {cpu:.1%} | {cpu / streams:.2%} "
        f"| {memory[0]:.0f} MB, then {memory[1]:.0f} |"
    )


@click.command(help=__doc__)
@click.argument("song", type=Path)
@click.argument("lyrics_path", type=Path)
@click.option("--streams", default="1,32,64")
@click.option("--seconds", type=click.IntRange(5, 3600), default=20)
@click.option("--aligning", is_flag=True, help="Also keep the daemon aligning the song.")
@click.option("--model", type=Path, help="A phoneme model in place of the shipped one.")
def main(song, lyrics_path, streams, seconds, aligning, model):
    samples, lyrics = read_audio(song, RATE).clip(-1, 1), read_text(lyrics_path)
    chunks = [s16le(samples[end - CHUNK : end]) for end in range(CHUNK, len(samples), CHUNK)]
    inherent = inherent_delay(samples, lyrics, model or "phonemes")
    print("| Streams | Events | Added delay, median | 99th percentile | CPU, of one core | Each | Memory |")
    print("|---|---|---|---|---|---|---|")
    with running_daemon(*([f"--model=phonemes={model}"] if model else [])) as daemon:
        for count in map(int, streams.split(",")):
            row = measure(daemon, chunks, lyrics, count, seconds, inherent, aligning and song.read_bytes())
            print(asyncio.run(row), flush=True)


if __name__ == "__main__":
    main()
