"""What the `instruments` network and `teach` cost, in CPU time on one thread.

Usage: python tests/benchmarks/instruments_speed.py DATA/performances
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import timbrel
from timbrel.audio.file import read_audio
from timbrel.teach import teach
from timbrel_training.corpora.tones import read_tones
from timbrel_training.evaluation.scores import markdown_table

RATE = 48000
TAUGHT = ("piano", "guitar", "bass", "saxophone", "flute")


def cpu_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def listening(model, audio, chunk):
    recognizer = timbrel.Recognizer(model, sample_rate=RATE)
    chunks = np.split(audio, range(chunk, len(audio), chunk))
    return cpu_seconds(lambda: [recognizer.feed(part) for part in chunks]) / (len(audio) / RATE)


def main(data):
    sounds = {}
    for label in TAUGHT:
        takes = read_tones(data, classes=[label])[:8]
        sounds[label] = np.concatenate([read_audio(take.path, RATE) for take in takes])[: 20 * RATE]
    audio = np.concatenate(list(sounds.values()))
    rows = []
    for model in ("instruments", "instruments-svm"):
        rows.append((f"`{model}`, live in 20 ms chunks", f"{listening(model, audio, RATE // 50):.2%} of a core"))
        rows.append((f"`{model}`, a whole file", f"{1 / listening(model, audio, len(audio)):.0f} times real time"))
    with tempfile.TemporaryDirectory() as folder:
        for count in (2, len(TAUGHT)):
            some = dict(list(sounds.items())[:count])
            seconds = cpu_seconds(lambda some=some: teach(some, Path(folder, "m.onnx"), sample_rate=RATE), 1)
            rows.append((f"Teaching {count} sounds of 20 s", f"{seconds:.1f} s"))
    print(markdown_table(("Work, at 48 kHz", "CPU"), rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1])
