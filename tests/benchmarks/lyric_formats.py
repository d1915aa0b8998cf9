"""CPU time to parse lyrics and to write and read each format, for a song and for an hour, beside pysubs2.

python tests/benchmarks/lyric_formats.py CHART.txt
"""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import pysubs2

from timbrel import Alignment
from timbrel.formats.lyrics import FORMATS

COLD_PARSE = """
import sys, time, numpy, timbrel.files
text, began = sys.stdin.read(), time.process_time()
from timbrel.lyrics.text import parse_lyrics
[word.syllables for word in parse_lyrics(text).words]
print(time.process_time() - began)
"""


def milliseconds(work):
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return f"{1000 * min(times):.1f}"


def main(path):
    song = Alignment.load(path)
    hour = replace(song, lines=song.lines * 20)
    text = "\n".join(line.text for line in song.lines)
    cold = min(
        float(subprocess.check_output([sys.executable, "-c", COLD_PARSE], input=text.encode())) for _ in range(3)
    )
    print(f"Importing, parsing and syllabifying {len(song.words)} words from a cold start: {1000 * cold:.0f} ms\n")
    print("| Format | Write, ms | Read, ms | pysubs2's read, lines only | Write 20 songs |\n|---|---|---|---|---|")
    for name, format in FORMATS.items():
        written = format.dumps(song)
        peer = partial(pysubs2.SSAFile.from_string, written, name) if name in ("ass", "srt", "vtt", "ttml") else None
        jobs = (partial(format.dumps, song), partial(format.loads, written), peer, partial(format.dumps, hour))
        print(f"| {name} | {' | '.join(milliseconds(job) if job else '' for job in jobs)} |")


if __name__ == "__main__":
    main(sys.argv[1])
