"""Reading and resampling, beside soxr and librosa, in CPU time.

python tests/benchmarks/audio_input.py SONG...
"""

import sys
import time
from functools import partial
from pathlib import Path

import librosa
import numpy as np
import soxr

from timbrel.audio.file import FileSource, read_audio
from timbrel.audio.resample import Resampler

CHUNKS = 2000


def cpu_seconds(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def stream(feed, rate):
    """Microseconds for a 20 ms chunk, and the most milliseconds held back."""
    chunks = np.random.default_rng(0).standard_normal((CHUNKS, rate // 50), np.float32)
    held = 20 * np.arange(1, CHUNKS + 1) - np.cumsum([len(feed(chunk)) for chunk in chunks]) / 16
    return f"{1e6 * cpu_seconds(lambda: [*map(feed, chunks)]) / CHUNKS:.0f} µs, {held.max():.0f} ms late"


def decode(path):
    return [*FileSource(path)]


def main(paths):
    print("| Work | Timbrel | Peer | Decoding alone |\n|---|---|---|---|")
    for rate in (48000, 44100):
        ours, theirs = Resampler(rate, 16000).feed, soxr.ResampleStream(rate, 16000, 1).resample_chunk
        print(f"| 20 ms, {rate / 1000:g} to 16 kHz | {stream(ours, rate)} | soxr: {stream(theirs, rate)} | |")
    for path in paths:
        ways = partial(read_audio, path, 16000), partial(librosa.load, path, sr=16000), partial(decode, path)
        ours, theirs, floor = map(cpu_seconds, ways)
        work = f"{FileSource(path).duration:.0f} s of {Path(path).suffix} to 16 kHz"
        print(f"| {work} | {ours:.2f} s | librosa: {theirs:.2f} s | {floor:.2f} s |")


if __name__ == "__main__":
    main(sys.argv[1:])
