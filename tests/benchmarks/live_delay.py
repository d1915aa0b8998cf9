"""From the start of a sound to its event at the client, through PortAudio and through the daemon's socket.

    python tests/benchmarks/live_delay.py [--model phonemes] [--sounds 40]

Spoken syllables, with silence between them, are played at their own pace. The clock runs from when a syllable's
first sample is due until its first label arrives. It needs espeak-ng and PulseAudio, whose buffers are counted in.
"""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import click
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import singer
from support.command import TIMBREL
from support.daemon import running_daemon
from support.pulse import pulse_microphone
from support.toy_models import s16le
from timbrel.audio.resample import resample

RATE, CHUNK = 44100, 882
PERIOD = 1.213  # seconds between syllables; off the grid of chunks
SYLLABLES = ("ah", "oh", "ee", "ma", "la", "no", "eye", "oo")


def syllables(count):
    samples = np.random.default_rng(0).normal(0, 1e-4, round((count + 2) * PERIOD * RATE))
    starts = PERIOD * np.arange(1, count + 1)
    for number, start in enumerate(starts):
        sound = resample(singer.spoken(SYLLABLES[number % len(SYLLABLES)], speed=160), singer.RATE, RATE)
        samples[round(start * RATE) :][: len(sound)] += sound
    return samples, starts


def time_events(messages, send, samples, starts):
    """Each syllable's delay, or infinity if it got no label."""
    arrivals = []

    def note():
        arrivals.extend(time.monotonic() for message in messages if json.loads(message).get("label") != "none")

    threading.Thread(target=note, daemon=True).start()
    began = time.monotonic()
    for end in range(CHUNK, len(samples), CHUNK):
        time.sleep(max(0, began + end / RATE - time.monotonic()))
        send(s16le(samples[end - CHUNK : end]))
    times = np.array(arrivals) - began
    return [times[(start < times) & (times < start + PERIOD)].min(initial=np.inf) - start for start in starts]


def through_portaudio(model, samples, starts):
    with pulse_microphone() as pulse:
        listen = [TIMBREL, "listen", "--json", "--model", model]
        play = ["pacat", "-d", "mic", f"--rate={RATE}", "--channels=1", "--latency-msec=20"]
        with subprocess.Popen(listen, env=pulse.env, stdout=subprocess.PIPE) as listener:
            listener.stdout.readline()
            with subprocess.Popen(play, env=pulse.env, stdin=subprocess.PIPE, bufsize=0) as player:
                delays = time_events(listener.stdout, player.stdin.write, samples, starts)
            listener.terminate()
            listener.wait()
        return delays


def through_socket(model, samples, starts):
    with running_daemon() as daemon, daemon.stream(model=model, sample_rate=RATE) as client:
        return time_events(client, client.send, samples, starts)


@click.command(help=__doc__)
@click.option("--model", default="phonemes")
@click.option("--sounds", type=click.IntRange(5, 1000), default=40)
def main(model, sounds):
    print("| Path | Sounds heard | Median | 95th percentile |\n|---|---|---|---|")
    for name, path in (("PortAudio", through_portaudio), ("WebSocket", through_socket)):
        delays = 1000 * np.array(path(model, *syllables(sounds)))
        median, late = np.percentile(delays, [50, 95], method="nearest")
        print(f"| {name} | {np.isfinite(delays).sum()} of {sounds} | {median:.0f} ms | {late:.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
