"""UltraStar pitches from the full mix, against charts made by people, beside YIN on the same notes.

python tests/benchmarks/note_pitches.py FOLDER_OF_CHARTS [MODEL]

Each song is aligned from its plain lyrics. A chart's note is compared with the note that is written at the same
share of the same word, ignoring the octave as the games do.
"""

import sys
import time
from pathlib import Path

import numpy as np

import timbrel
from timbrel.audio.file import read_audio
from timbrel.features.pitch import yin
from timbrel.karaoke.melody import SAMPLE_RATE, STEP, frames_of
from timbrel.karaoke.notes import add_notes


def notes_of(word):
    return [note for syllable in word.syllables for note in syllable.notes]


def yin_pitch(samples, note):
    frames = frames_of(samples, round(note.start / STEP), max(round((note.end - note.start) / STEP), 1))
    return round(float(np.median(69 + 12 * np.log2(yin(frames, SAMPLE_RATE, low=80, high=1000)[0] / 440))))


def score(path, model):
    chart = timbrel.Alignment.load(path)
    samples = read_audio(chart.audio, SAMPLE_RATE)
    lyrics = "\n".join(line.text for line in chart.lines)
    timed = timbrel.align(samples, lyrics, model=model, sample_rate=SAMPLE_RATE)
    began = time.process_time()
    timed = add_notes(timed, samples, SAMPLE_RATE)
    cost = (time.process_time() - began) / timed.duration * 240
    errors, yin_errors, count = [], [], 0
    for truth, word in zip(chart.words, timed.words, strict=True):
        for wanted in (note for note in notes_of(truth) if note.pitch is not None):
            share = ((wanted.start + wanted.end) / 2 - truth.start) / max(truth.end - truth.start, 1e-9)
            found = next(
                note for note in notes_of(word) if note.end >= word.start + share * (word.end - word.start) - 1e-6
            )
            count += 1
            if found.pitch is not None:
                errors.append(found.pitch - wanted.pitch)
                yin_errors.append(yin_pitch(samples, found) - wanted.pitch)
    errors, yin_errors = (np.abs((np.array(each) + 6) % 12 - 6) for each in (errors, yin_errors))
    return len(errors) / count, np.mean(errors == 0), np.mean(errors <= 1), np.mean(yin_errors == 0), cost


def main(folder, model=None):
    scores = [score(path, model) for path in sorted(Path(folder).rglob("song.txt"))]
    *shares, cost = np.mean(scores, axis=0)
    print("| Songs | Notes given a pitch | Of those, exact | Within a semitone | YIN, exact | CPU for 4 min |")
    print("|---|---|---|---|---|---|")
    print(f"| {len(scores)} | {' | '.join(f'{share:.0%}' for share in shares)} | {cost:.1f} s |")


if __name__ == "__main__":
    main(*sys.argv[1:])
