"""A synthetic singer with known word times: espeak-ng's voice, a word at a time, over simple backing."""

import io
import subprocess
from functools import cache

import numpy as np
import soundfile

from timbrel.audio.resample import resample

RATE = 16000


@cache
def spoken(text, voice="en-us", speed=110, pitch=55):
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), "-p", str(pitch), text]
    audio, rate = soundfile.read(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    audio = resample(audio.astype(np.float32), rate, RATE)
    loud = np.flatnonzero(abs(audio) > 0.01 * abs(audio).max())
    return 0.4 * audio[loud[0] : loud[-1]] / abs(audio).max()


def held(word, seconds, notes=(196, 247, 220)):
    """`word` with its loudest pitch period drawn out over `notes`, with vibrato."""
    audio = spoken(word)
    middle = int(np.convolve(audio**2, np.hanning(800), "same").argmax())
    middle += int(abs(audio[middle : middle + 160]).argmax())
    grain = audio[middle - 140 : middle + 140] * np.hanning(280)
    time = np.arange(round(seconds * RATE) - len(audio)) / RATE
    hertz = np.array(notes)[(time / (time[-1] + 1e-3) * len(notes)).astype(int)] * (1 + 0.02 * np.sin(35 * time))
    pulses = np.diff(np.floor(np.cumsum(hertz) / RATE), prepend=-1)
    return np.concatenate([audio[:middle], 0.8 * np.convolve(pulses, grain, "same"), audio[middle:]]).astype(np.float32)


def plucked(notes, seconds):
    time = np.arange(round(seconds * RATE)) / RATE
    partials = (np.sin(2 * np.pi * 440 * 2 ** ((note - 69) / 12) * k * time) / k for note in notes for k in range(1, 7))
    return (0.05 * sum(partials) * np.exp(-3 * time)).astype(np.float32)


def chords(seconds):
    bars = [plucked(notes, 1) for notes in ((48, 55, 64), (45, 52, 60), (41, 53, 57), (43, 50, 59))]
    return np.resize(np.concatenate(bars), round(seconds * RATE))


def solo(seconds):
    tune = [3 * plucked([note], 0.25) for note in np.random.default_rng(0).choice([69, 72, 74, 76, 79, 81], 32)]
    return np.resize(np.concatenate(tune), round(seconds * RATE)) + chords(seconds)


class Recording:
    """Add sounds and lines at chosen times; `starts` and `ends` collect the words' times."""

    def __init__(self, seconds):
        self.audio = np.random.default_rng(0).normal(0, 1e-3, round(seconds * RATE)).astype(np.float32)
        self.starts, self.ends = [], []

    def add(self, time, sound):
        self.audio[round(time * RATE) :][: len(sound)] += sound
        return self

    def word(self, time, sound):
        self.starts.append(time)
        self.ends.append(time + len(sound) / RATE)
        return self.add(time, sound)

    def sing(self, time, line, **voice):
        for word in line.split() if isinstance(line, str) else line:
            time = self.word(time, spoken(word, **voice)).ends[-1] + 0.02
        return self

    def save(self, path):
        soundfile.write(path, self.audio, RATE)
        return path
