"""The follower when the singer jumps, when nobody sings and when someone talks.

python tests/benchmarks/follow_stress.py SONGS --rest FOLDER... [--talk FOLDER] [--trials N]

`--rest` folders hold instrumental music or noise, and `--talk` speech.
"""

import argparse
from pathlib import Path

import numpy as np

from timbrel import Follower
from timbrel.audio.file import read_audio
from timbrel.audio.folder import audio_files
from timbrel_training.corpora.songs import read_songs
from timbrel_training.evaluation.songs import cursor_at

RATE = 16000
BEFORE_SECONDS = 10  # sung before a jump or an interruption
FOUND_SECONDS = 3  # of singing after it
DELAY = 0.1  # from an event's time to the audio fed when it comes out


def line_firsts(song):
    return np.flatnonzero(np.diff(song.lines, prepend=-1))


def cut(audio, start, end):
    return audio[max(round(start * RATE), 0) : round(end * RATE)]


def moves(events):
    return [(event.time + DELAY, event.index) for event in events if event.type == "word"]


def lead_in(song, audio, rng, after_rest=0.0):
    """A follower, and the song up to the end of a random line, for which it has been put on an earlier one."""
    firsts = line_firsts(song)[1:]
    rested = [first for first in firsts if song.starts[first] - song.ends[first - 1] >= after_rest]
    last = rng.choice(rested or firsts) - 1
    first = max([0, *(first for first in firsts if song.starts[first] < song.ends[last] - BEFORE_SECONDS)])
    follower = Follower(song.lyrics, RATE)
    follower.jump(song.lines[first])
    return follower, cut(audio, song.starts[first] - 1, min(song.ends[last] + 0.2, song.starts[last + 1]))


def finds_place(song, audio, rng, *, middle):
    """Whether the cursor is on the line being sung, or on one with the same words, after three seconds of singing."""
    follower, before = (Follower(song.lyrics, RATE), audio[:0]) if middle else lead_in(song, audio, rng)
    first = rng.choice(line_firsts(song)[1:-3])
    sung = np.cumsum(np.minimum(np.diff(song.starts[first:]), 1))
    word = first + min(int(np.searchsorted(sung, FOUND_SECONDS)), len(sung) - 1)
    start, end = (
        song.starts[first] - 0.2,
        song.starts[word] + FOUND_SECONDS - (sung[word - first - 1] if word > first else 0),
    )
    events = follower.feed(np.concatenate([before, cut(audio, start, end)]))
    index = cursor_at(moves(events), np.array([np.inf]))[0]
    texts = [line.text.lower() for line in follower.lyrics.lines]
    now = np.searchsorted(song.starts, [end - 0.3, end, end + 0.3], side="right") - 1
    return index >= 0 and texts[song.lines[index]] in {texts[song.lines[word]] for word in now}


def stays_still(song, audio, rng, files, seconds, *, middle):
    follower, before = lead_in(song, audio, rng, 0.5) if middle else (Follower(song.lyrics, RATE), audio[:0])
    parts = []
    while sum(map(len, parts)) < seconds * RATE:
        part = read_audio(files[rng.integers(len(files))], RATE)
        parts.append(part * audio.std() / (part.std() + 1e-9))
    events = follower.feed(np.concatenate([before, np.concatenate(parts)[: seconds * RATE]]))
    return not any(time > len(before) / RATE + 0.5 for time, _ in moves(events))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("songs", type=Path)
    parser.add_argument("--rest", type=Path, nargs="*", default=[])
    parser.add_argument("--talk", type=Path)
    parser.add_argument("--trials", type=int, default=5, help="jumps for each song")
    args = parser.parse_args()

    songs, rng, results = read_songs(args.songs), np.random.default_rng(0), {}
    sounds = [(f"Still through 60 s of {folder.name}", audio_files(folder), 60) for folder in args.rest]
    sounds += [("Still through 20 s of talk", audio_files(args.talk), 20)] if args.talk else []
    for number, song in enumerate(songs):
        audio = read_audio(song.audio, RATE)
        for name, middle in (("Right line 3 s after a jump", False), ("Right line 3 s after a start midway", True)):
            results.setdefault(name, []).extend(
                finds_place(song, audio, rng, middle=middle) for _ in range(args.trials)
            )
        for name, files, seconds in sounds:
            results.setdefault(name, []).append(stays_still(song, audio, rng, files, seconds, middle=number % 2 == 0))

    print("| Measure | Result |\n|---|---|")
    for name, passed in results.items():
        print(f"| {name} | {sum(passed)} of {len(passed)} |")


if __name__ == "__main__":
    main()
