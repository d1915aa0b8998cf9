"""The fundamental frequency of frames, by YIN."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import TINY, scaled_fft


def yin(
    frames: Floats, sample_rate: int, *, low: float = 27.0, high: float = 4400.0, threshold: float = 0.1
) -> tuple[Floats, Floats]:
    """Each frame's fundamental in Hz, and its aperiodicity: 0 for a steady tone, about 1 for noise or silence.

    `frames` is `(n, size)`, and should hold two periods of `low`.
    """
    size = frames.shape[1]
    lags = min(int(sample_rate / low) + 2, size // 2)
    span = size - lags
    head = frames.copy()
    head[:, span:] = 0
    products = np.fft.irfft(scaled_fft(frames) * scaled_fft(head).conj(), size)[:, 1:lags] * size**2
    energy = np.cumsum(np.square(frames), axis=1, dtype=np.float64)
    moved = energy[:, span : span + lags - 1] - energy[:, : lags - 1]
    difference = np.maximum(energy[:, span - 1 : span] + moved - 2 * products, 0) + TINY
    relative = difference * np.arange(1, lags) / np.cumsum(difference, axis=1)

    shortest = max(int(sample_rate / high), 2)
    middle = relative[:, shortest - 1 : -1]
    good = (middle < threshold) & (middle <= relative[:, shortest:])
    best = np.where(good.any(axis=1), good.argmax(axis=1), middle.argmin(axis=1)) + shortest - 1
    rows = np.arange(len(frames))
    before, at, after = (difference[rows, best + offset] for offset in (-1, 0, 1))
    shift = np.clip((before - after) / np.maximum(2 * (before - 2 * at + after), TINY), -1, 1)
    return sample_rate / (best + 1 + shift), relative[rows, best]
