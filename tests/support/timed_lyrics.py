"""Alignments with known times, and ffmpeg as a reader of what is written from them."""

import json
import subprocess

from timbrel.formats.fragments import Fragment, join_fragments
from timbrel.lyrics.alignment import Alignment

A, B = "paper boats along the drain", "carry every light back home"


def timed_line(text, start, step=0.5, singer=None):
    """A word every `step` seconds. A | in `text` parts syllables."""
    fragments = []
    for i, word in enumerate(text.split()):
        parts = (word + " ").split("|")
        edges = [start + step * (i + k / len(parts)) for k in range(len(parts) + 1)]
        fragments += [Fragment(part, round(edges[k], 4), round(edges[k + 1], 4)) for k, part in enumerate(parts)]
    return join_fragments(fragments, singer=singer)


def two_lines(**details):
    return Alignment((timed_line("pa|per boats a|long the drain", 12), timed_line(B, 18)), **details)


def ffmpeg(*args):
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, args)], capture_output=True, check=True).stdout


def ffprobe(path, entries):
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_entries", entries, path]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
