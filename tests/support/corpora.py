"""Small labelled corpora of synthetic sound."""

import numpy as np
import soundfile

RATE = 22050
VOWELS = {"aa": (750, 1150), "iy": (280, 2350), "uw": (310, 800)}


def note(kind, hertz, seconds=0.6, rate=RATE):
    """A `pluck` is bright and dies away; a `pipe` has odd harmonics and holds."""
    time = np.arange(round(seconds * rate)) / rate
    numbers = [k for k in range(1, 16, 1 if kind == "pluck" else 2) if k * hertz < 3600]
    decay = 3 if kind == "pluck" else 0
    sound = sum(np.sin(2 * np.pi * k * hertz * time + k * k) * np.exp(-decay * k**0.5 * time) / k for k in numbers)
    return (0.2 * sound * np.minimum(1, np.minimum(time / 0.003, (seconds - time) / 0.02))).astype(np.float32)


def vowel(name, hertz, seconds, rate=RATE):
    time = np.arange(round(seconds * rate)) / rate
    partials = np.arange(hertz, 3800, hertz)
    gains = sum(1 / (1 + ((partials - formant) / 90) ** 2) for formant in (*VOWELS[name], 2900))
    sound = gains @ np.sin(2 * np.pi * np.outer(partials, time) + partials[:, None] ** 2)
    return (0.1 * sound / sound.std()).astype(np.float32)


def rest(seconds, rate=RATE):
    return np.zeros(round(seconds * rate), np.float32)


def write_tones(folder, count=6):
    """One folder for each class."""
    for kind in ("pluck", "pipe"):
        (folder / kind).mkdir(parents=True)
        for index in range(count):
            soundfile.write(folder / kind / f"{index}.wav", note(kind, 180 * 1.12**index), RATE)
    return folder


def write_singing(folder, count=4):
    """Audio beside HTK labels."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    for index in range(count):
        names = ["SP", *rng.permutation(list(VOWELS) * 2), "SP"]
        parts = [rest(0.3) if name == "SP" else vowel(name, rng.uniform(110, 200), 0.3) for name in names]
        soundfile.write(folder / f"take{index}.wav", np.concatenate(parts), RATE)
        lines = [f"{place * 3_000_000} {(place + 1) * 3_000_000} {name}\n" for place, name in enumerate(names)]
        (folder / f"take{index}.lab").write_text("".join(lines))
    return folder
