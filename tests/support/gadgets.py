"""Made-up sounds that no shipped model knows, to be taught."""

import numpy as np

RATE = 16000


def _bell(time, hertz):
    return sum(np.sin(2 * np.pi * hertz * ratio * time) for ratio in (1, 2.76, 5.4)) * np.exp(-5 * time) / 3


def _buzzer(time, hertz):
    return 0.4 * np.sign(np.sin(2 * np.pi * hertz / 4 * time))


def _whistle(time, hertz):
    return np.sin(2 * np.pi * 3 * hertz * (time + 0.3 * time**2)) * np.hanning(len(time))


GADGETS = {"bell": _bell, "buzzer": _buzzer, "whistle": _whistle}


def gadget(name, seconds, seed=0):
    """The sound again and again, at random pitches, over a little hiss."""
    rng = np.random.default_rng(seed)
    notes = [
        GADGETS[name](np.arange(round(rng.uniform(0.3, 0.6) * RATE)) / RATE, rng.uniform(500, 700))
        for _ in range(round(seconds / 0.3) + 1)
    ]
    audio = 0.3 * np.concatenate(notes)[: round(seconds * RATE)]
    return (audio + rng.normal(0, 3e-4, len(audio))).astype(np.float32)
