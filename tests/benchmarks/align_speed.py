"""The cold `timbrel align` command beside the peer's forward pass alone, on the same cores.

python tests/benchmarks/align_speed.py SONG_FOLDER [--no-peer]
"""

import argparse
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

TIMBREL = Path(sysconfig.get_path("scripts")) / "timbrel"
MODELS = ("phonemes-align", "phonemes")

# A child's peak memory starts from its parent's, so the command is run from a parent that holds nothing.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def measure(*arguments):
    """The seconds, CPU seconds and megabytes of one `timbrel` command."""
    return list(map(float, subprocess.check_output([sys.executable, "-c", MEASURE, TIMBREL, *arguments]).split()))


def cold(audio, lyrics, model, runs):
    """Median seconds, CPU seconds and megabytes."""
    arguments = ["align", audio, lyrics, "--model", model, "-o", lyrics.with_suffix(".json")]
    results = []
    for _ in range(runs):
        lyrics.with_suffix(".json").unlink(missing_ok=True)
        results.append(measure(*arguments))
    return [statistics.median(column) for column in zip(*results, strict=True)]


def peer(audio):
    import lyrics_peers
    import torch

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    lyrics_peers.ctc_forward(audio[: 2 * lyrics_peers.RATE])
    wall, cpu = time.perf_counter(), time.process_time()
    lyrics_peers.ctc_forward(audio)
    return time.perf_counter() - wall, time.process_time() - cpu


def main():

    from timbrel.audio.file import read_audio
    from timbrel_training.corpora.songs import read_songs

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("song", type=Path)
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    song = read_songs(args.song)[0]
    audio = read_audio(song.audio, 16000)
    seconds = len(audio) / 16000

    print("| Job | Audio | Time | CPU time | Memory | Times faster (by CPU time) |\n|---|---|---|---|---|---|")
    theirs = None if args.no_peer else peer(audio)
    if theirs:
        print(f"| wav2vec2-base-960h, forward pass | {seconds:.0f} s | {theirs[0]:.1f} s | {theirs[1]:.1f} s | | |")
    with tempfile.TemporaryDirectory() as folder:
        lyrics = Path(folder) / "lyrics.txt"
        lyrics.write_text(song.lyrics, encoding="utf-8")
        for model in MODELS:
            wall, cpu, memory = cold(song.audio, lyrics, model, 5)
            ratio = f"{theirs[0] / wall:.1f} ({theirs[1] / cpu:.1f})" if theirs else ""
            print(f"| `{model}` | {seconds:.0f} s | {wall:.2f} s | {cpu:.2f} s | {memory:.0f} MB | {ratio} |")


if __name__ == "__main__":
    main()
