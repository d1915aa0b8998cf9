"""Sinusoidal preprocessing: keep the harmonics of the leading pitch, and drop the accompaniment between them."""

from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from timbrel.arrays import Floats, Ints

SAMPLE_RATE = 44100
WINDOW, HOP = 4096, 256
PITCHES = 80 * 2 ** (np.arange(438) / 120)  # up to 1 kHz, 10 cents apart
SCORED_HARMONICS = 20
HARMONIC_WEIGHT = 0.8
JUMP_PENALTY = 0.02  # per 10 cents, against scores that peak at 1 in each frame
KEPT_BINS = 2  # on each side of a harmonic
FRAMES_AT_ONCE = 512

_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_BINS = np.arange(WINDOW // 2 + 1)


@cache
def _tables() -> tuple[Floats, Floats]:
    """For each pitch: each bin's weight in its score, and whether the bin is kept."""
    spacing = PITCHES[:, None] * WINDOW / SAMPLE_RATE
    harmonic = np.maximum(np.round(_BINS / spacing), 1)
    distance = np.abs(_BINS - harmonic * spacing)
    weights = np.maximum(1 - distance, 0) * HARMONIC_WEIGHT ** (harmonic - 1) * (harmonic <= SCORED_HARMONICS)
    return weights.T.astype(np.float32), (distance < KEPT_BINS + 0.5).astype(np.float32)


def _smoothest_path(scores: Floats) -> Ints:
    """Viterbi. The penalty grows linearly with the jump, so two running maxima stand in for a matrix of transitions."""
    ramp = JUMP_PENALTY * np.arange(scores.shape[1], dtype=np.float32)
    totals = scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-12)
    for t in range(1, len(totals)):
        before = totals[t - 1] - totals[t - 1].max()
        from_below = np.maximum.accumulate(before + ramp) - ramp
        totals[t] += np.maximum(from_below, np.maximum.accumulate((before - ramp)[::-1])[::-1] + ramp)
    path = np.full(len(totals), totals[-1].argmax())
    for t in range(len(totals) - 2, -1, -1):
        path[t] = (totals[t] - np.abs(ramp - ramp[path[t + 1]])).argmax()
    return path


def keep_harmonics(samples: Floats) -> Floats:
    """Mono 44.1 kHz samples with only the leading pitch's harmonics left. It looks ahead, so it does not stream."""
    weights, masks = _tables()
    frames = sliding_window_view(np.pad(np.asarray(samples, np.float32), WINDOW // 2), WINDOW)[::HOP]
    starts = range(0, len(frames), FRAMES_AT_ONCE)

    @lru_cache(1)  # a short sound is one block, and is transformed once
    def spectra(start: int) -> np.ndarray:
        return np.fft.rfft(frames[start : start + FRAMES_AT_ONCE] * _HANN)

    path = _smoothest_path(np.concatenate([np.abs(spectra(start)) @ weights for start in starts]))
    total, overlap = np.zeros((2, len(samples) + WINDOW), np.float32)
    for start in starts:
        voiced = np.fft.irfft(spectra(start) * masks[path[start : start + FRAMES_AT_ONCE]])
        for index, frame in enumerate(voiced, start):
            total[index * HOP : index * HOP + WINDOW] += frame
            overlap[index * HOP : index * HOP + WINDOW] += _HANN
    inside = slice(WINDOW // 2, WINDOW // 2 + len(samples))
    return total[inside] / overlap[inside]
