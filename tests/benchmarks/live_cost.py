"""What each model costs live, in 20 ms chunks at 48 kHz, and what `teach` costs; in CPU time on one thread.

python tests/benchmarks/live_cost.py SONG_FOLDER PERFORMANCES
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from audio_input import cpu_seconds
from interfaces import LISTENERS
from threadpoolctl import threadpool_limits

import timbrel
from timbrel.audio.file import read_audio
from timbrel.teach import teach
from timbrel_training.corpora.songs import read_songs
from timbrel_training.corpora.tones import read_tones
from timbrel_training.evaluation.scores import markdown_table

RATE, SECONDS = 48000, 20
TAUGHT = ("piano", "guitar", "bass", "saxophone", "flute")


def share_of_a_core(hearer, audio):
    chunks = audio.reshape(-1, RATE // 50)
    return f"{cpu_seconds(lambda: [*map(hearer.feed, chunks)]) / SECONDS:.2%} of a core"


def main(folder, performances):
    song = read_songs(folder)[0]
    audio = read_audio(song.audio, RATE)[round(song.starts[0] * RATE) :][: SECONDS * RATE]
    rows = [(f"listen, `{model}`", share_of_a_core(timbrel.Recognizer(model, RATE), audio)) for model in LISTENERS]
    rows.append(("follow, `phonemes`", share_of_a_core(timbrel.Follower(song.lyrics, RATE), audio)))
    sounds = {}
    for label in TAUGHT:
        takes = read_tones(performances, classes=[label])[:8]
        sounds[label] = np.concatenate([read_audio(take.path, RATE) for take in takes])[: SECONDS * RATE]
    with tempfile.TemporaryDirectory() as scratch:
        seconds = cpu_seconds(partial(teach, sounds, Path(scratch, "m.onnx"), sample_rate=RATE))
    rows.append((f"teach, {len(sounds)} sounds of {SECONDS} s", f"{seconds:.1f} s"))
    print(markdown_table(("Job", "CPU time"), rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(Path, sys.argv[1:]))
