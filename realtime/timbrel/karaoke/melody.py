"""The sung pitch in a full mix, frame by frame.

YIN follows the bass as soon as a band plays. Here a very small network looks at the harmonics of each candidate
pitch, and at how they move, and says how likely it is to be the voice's.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.framing import strided_frames

WEIGHTS_PATH = Path(__file__).with_name("melody.npz")
SAMPLE_RATE, WINDOW, HOP = 16_000, 1024, 320
STEP = HOP / SAMPLE_RATE
BINS_PER_SEMITONE = 3
PITCHES = np.arange(38 * BINS_PER_SEMITONE, 86 * BINS_PER_SEMITONE) / BINS_PER_SEMITONE
DILATIONS = (1, 3)
_HARMONICS = (0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12)
_OFFSETS = [round(12 * BINS_PER_SEMITONE * np.log2(harmonic / _HARMONICS[0])) for harmonic in _HARMONICS]
_STEADY_REACH = 10
# Frames that `harmonic_features` and the network use up on each side.
MARGIN = _STEADY_REACH + sum(DILATIONS)
_CHUNK = 128


def frames_of(samples: Floats, first: int, count: int) -> Floats:
    """Frame i is centred on the time from i * STEP to (i + 1) * STEP. Outside the samples there is silence."""
    start, padded = first * HOP - (WINDOW - HOP) // 2, np.zeros((count - 1) * HOP + WINDOW, np.float32)
    inside = samples[max(start, 0) : max(start + len(padded), 0)]
    padded[max(-start, 0) :][: len(inside)] = inside
    return strided_frames(padded, count, WINDOW, HOP)


def harmonic_features(frames: Floats) -> Floats:
    """For each pitch's harmonics, their level, how far they stand out, and how new they are: (frames, n, pitches)."""
    window, to_bins, to_surroundings = _filters()
    spectrum = np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window, 2 * WINDOW))
    bins, surroundings = spectrum @ to_bins, spectrum @ to_surroundings
    steady = np.lib.stride_tricks.sliding_window_view(bins, 2 * _STEADY_REACH + 1, axis=0).mean(axis=2)
    bins, surroundings = (each[_STEADY_REACH:-_STEADY_REACH] for each in (bins, surroundings))
    level = steady.mean(axis=1, keepdims=True) + 1e-12
    own, *others = (np.log(each / level + 0.01) for each in (bins, surroundings, steady))
    planes = (own / 2, *(own - other for other in others))
    height = np.broadcast_to(np.linspace(-1, 1, len(PITCHES), dtype=np.float32), (len(own), len(PITCHES)))
    return np.stack([height, *(plane[:, at : at + len(PITCHES)] for plane in planes for at in _OFFSETS)], axis=1)


def pitch_odds(samples: Floats, first: int, count: int, weights: Mapping[str, Floats] | None = None) -> Floats:
    """The probability of each of PITCHES in `count` frames. What a row lacks of 1 is the chance of no voice."""
    weights = weights or _shipped_weights()
    rows = []
    for start in range(first, first + count, _CHUNK):
        frames = frames_of(samples, start - MARGIN, min(_CHUNK, first + count - start) + 2 * MARGIN)
        hidden = np.maximum(weights["in"] @ harmonic_features(frames) + weights["in_bias"], 0)
        for layer, reach in enumerate(DILATIONS):
            wide = np.pad(hidden, ((0, 0), (0, 0), (1, 1)))
            taps = np.concatenate([wide[:, :, i : i + len(PITCHES)] for i in range(3)], axis=1)
            length = len(taps) - 2 * reach
            mixed = sum(weights[f"conv{layer}"][i] @ taps[i * reach :][:length] for i in range(3))
            hidden = hidden[reach:-reach] + np.maximum(mixed + weights[f"conv{layer}_bias"], 0)
        rows.append((weights["out"] @ hidden + weights["out_bias"])[:, 0])
    odds = np.exp(np.minimum(np.concatenate(rows), 60))
    return odds / (1 + odds.sum(axis=1, keepdims=True))


@cache
def _filters() -> tuple[Floats, Floats, Floats]:
    midi = PITCHES[0] - 12 + np.arange(len(PITCHES) + _OFFSETS[-1]) / BINS_PER_SEMITONE
    centres = np.minimum(440 * 2 ** ((midi - 69) / 12), 0.49 * SAMPLE_RATE)
    hertz = np.fft.rfftfreq(2 * WINDOW, 1 / SAMPLE_RATE)

    def triangles(widths: Floats) -> Floats:
        shapes = np.maximum(1 - np.abs(hertz[:, None] - centres) / widths, 0)
        return (shapes / shapes.sum(axis=0)).astype(np.float32)

    narrow = np.maximum(centres * (2 ** (1 / 12 / BINS_PER_SEMITONE) - 1), hertz[1])
    return np.hanning(WINDOW).astype(np.float32), triangles(narrow), triangles(100 + centres / 10)


@cache
def _shipped_weights() -> dict[str, Floats]:
    with np.load(WEIGHTS_PATH) as weights:
        return dict(weights)
