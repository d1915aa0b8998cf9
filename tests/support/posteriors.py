"""What a phoneme model might hear in a performance whose times are known. Tests of the search need no audio."""

import numpy as np

from timbrel.labels import NONE, PHONE_LABELS, VOWELS
from timbrel.lyrics.text import parse_lyrics

STEP = 0.02
PRIORS = [0.7 / 39] * 39 + [0.3]
SILENCE = PHONE_LABELS.index(NONE)

A = "paper boats along the drain"
B = "carry every light back home"
VERSE = [A, "silver rivers under glass", "nobody counted the windows", "morning folded into smoke"]
CHORUS = [B, "hold the lantern to the sea"]
SECOND_VERSE = ["yellow engines climb the hill", "children whistle from the bridge", "winter keeps a jar of keys"]
OTHER_SONG = [
    "my telephone is full of sand",
    "we danced until the kitchen flooded",
    "your uncle sold his orange bicycle",
    "these mountains never learned to swim",
    "so put the biscuits in the piano",
    "and tell the postman I have gone",
]


class Performance:
    """Sing lines and rest, in order; `starts` and `ends` collect the times of the words that are `written`."""

    def __init__(self, seed=0):
        self._rng = np.random.default_rng(seed)
        self.labels, self.starts, self.ends = [], [], []

    @property
    def time(self):
        return len(self.labels) * STEP

    def rest(self, seconds):
        self.labels += [SILENCE] * round(seconds / STEP)
        return self

    def sing(self, *lines, written=True, vowel=(8, 20), breath=0.6):
        for line in lines:
            for word in parse_lyrics(line, "en").words:
                start = self.time
                for phone in word.phones:
                    frames = self._rng.integers(*(vowel if phone in VOWELS else (3, 6)))
                    self.labels += [PHONE_LABELS.index(phone)] * frames
                if written:
                    self.starts.append(start)
                    self.ends.append(self.time)
            self.rest(breath)
        return self

    def solo(self, seconds):
        """An instrument that the model takes for open vowels."""
        end = len(self.labels) + round(seconds / STEP)
        while len(self.labels) < end:
            self.labels += [PHONE_LABELS.index(self._rng.choice(["AA", "UW", "OW", NONE]))] * self._rng.integers(10, 40)
        del self.labels[end:]
        return self

    def posteriors(self, clarity=5.5):
        """Errors last a few frames, as a real model's do."""
        labels = np.array(self.labels)
        noise = self._rng.standard_normal((len(labels) // 3 + 1, len(PHONE_LABELS)), np.float32)
        logits = 1.2 * np.repeat(noise, 3, axis=0)[: len(labels)]
        logits[np.arange(len(labels)), labels] += np.where(labels == SILENCE, 9, clarity)
        chances = np.exp(logits)
        return chances / chances.sum(axis=1, keepdims=True)
