"""Hours of audio through a command's pipe, faster than real time: its memory, and whether its clock drifts.

    python tests/benchmarks/long_stream.py SONG_FOLDER [--hours 10]

The song is sent again and again at 44.1 kHz; to `follow`, which is slower, for a fifth of the time.
Drift is how much later, in the song, the last round's events come than
the same events of the second round. Memory comes from /proc, and so needs Linux.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np

from support.command import TIMBREL
from support.toy_models import s16le
from timbrel.audio.file import read_audio
from timbrel_training.corpora.songs import read_songs
from timbrel_training.evaluation.scores import markdown_table

RATE = 44100


def megabytes(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024


def drift(events, period, rounds):
    """The median over the last round's events of the time since the nearest like one of the second round."""
    early, late = (
        [
            (event.get("label", event.get("index")), event["time"] - turn * period)
            for event in events
            if event["type"] in ("label", "word") and event["time"] // period == turn
        ]
        for turn in (1, rounds - 1)
    )
    shifts = [[time - then for like, then in early if like == kind] for kind, time in late]
    return np.median([min(own, key=abs) for own in shifts if own])


def stream(words, audio, hours):
    period, data = len(audio) / RATE, s16le(audio)
    rounds, memory, start = max(3, int(np.ceil(hours * 3600 / period))), [], time.perf_counter()
    command = [TIMBREL, *words, "-", "--json", "--rate", str(RATE), "--encoding", "s16le"]
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output) as process:
            for _ in range(rounds):
                process.stdin.write(data)
                memory.append(megabytes(process))
        assert process.returncode == 0
        seconds = time.perf_counter() - start
        output.seek(0)
        shift = drift(list(map(json.loads, output)), period, rounds)
    growth = f"{memory[1]:.0f} MB, then {memory[-1]:.0f}"
    return f"`{words[0]}`", f"{rounds * period / 3600:.1f} h", f"{seconds:.0f} s", growth, f"{1000 * shift:.0f} ms"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("song", type=Path)
    parser.add_argument("--hours", type=float, default=10)
    arguments = parser.parse_args()
    song = read_songs(arguments.song)[0]
    samples = read_audio(song.audio, RATE).clip(-1, 1)
    with tempfile.TemporaryDirectory() as folder:
        lyrics = Path(folder, "lyrics.txt")
        lyrics.write_text(song.lyrics, encoding="utf-8")
        rows = [stream(["listen"], samples, arguments.hours), stream(["follow", lyrics], samples, arguments.hours / 5)]
    print(markdown_table(("Command", "Audio", "Took", "Memory", "Drift"), rows))
