"""How a tone's partials lie and decay: cues that a room or a microphone changes little."""

import math

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import hann, power_spectrum
from timbrel.features.framing import strided_frames
from timbrel.features.pitch import yin
from timbrel.features.tone import TONE_RATE, WINDOW, ToneGroup

PARTIALS = 24
TOP = 7000.0  # Hz
FLOOR = 1e-8  # of the strongest bin's power
# Partials are pooled in these ranges, counted from 0.
POOLS = np.array([0, 1, 2, 3, 5, 8, 14])
SHORT = 1024
# Octaves from middle C, and log10 of a piano string's stiffness there. All pianos keep close to this curve.
PIANO_STIFFNESS = ([-3, -2.2, -1, 0, 3], [-3.6, -3.8, -3.8, -3.5, -2.1])


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(power + FLOOR * power.max() + 1e-20)


def _pool(values: Floats, weights: Floats) -> Floats:
    """Weighted means over `POOLS`, which fall back on the mean of all where a pool has no partials."""
    overall = values @ weights / (weights.sum() + 1e-6)
    return (np.add.reduceat(values * weights, POOLS) + 0.1 * overall) / (np.add.reduceat(weights, POOLS) + 0.1)


def _fundamental(tone: Floats, length: int) -> tuple[float, float, float]:
    """The pitch, how far it wanders in octaves, and the aperiodicity, from three windows."""
    hop = max(1, min(length - WINDOW - SHORT, 4 * WINDOW) // 2)
    pitches, aperiodicity = yin(strided_frames(tone[SHORT:], 3, WINDOW, hop), TONE_RATE, threshold=0.06)
    low, middle, high = sorted(pitches.tolist())
    return middle, math.log2(high / low), float(aperiodicity.mean())


def _trace(levels: Floats, pitch: float, lobe: float) -> tuple[Floats, float, float]:
    """Follow a stiff string's partials, k * f * sqrt(1 + B k²), up a spectrum. Frequencies are in bins.

    Gives each partial's place, level, height over its neighbourhood and miss, then f and B.
    """
    found = np.zeros((PARTIALS, 4))
    squared, slope = pitch**2, 0.0
    # The sums of a weighted line through (k², (place / k)² - pitch²), which starts out level.
    total, sum_x, sum_y, sum_xx, sum_xy = 1e-3, 0.0, 0.0, 0.0, 0.0
    for k in range(1, PARTIALS + 1):
        expected = k * math.sqrt(max(squared + slope * k * k, 0.5 * pitch**2))
        if expected + pitch >= len(levels) - 2:
            break
        reach = max(min(0.25 * pitch, 0.03 * expected), 1.5)
        first = max(int(expected - reach), 1)
        top = first + int(levels[first : int(expected + reach) + 2].argmax())
        before, level, after = levels[top - 1 : top + 2].tolist()
        place = top + max(-0.5, min(0.5, (before - after) / min(2 * (before - 2 * level + after), -1e-6)))
        around = levels[int(expected - pitch / 2) : int(expected + pitch / 2) + 1]
        height = level - float(around.sum()) / len(around)
        miss = (place - expected) / lobe
        found[k - 1] = place, level, height, miss
        weight = min(max(height - 12, 0), 15) ** 2 * k * k / (1 + (miss / 4) ** 2 * (k > 4))
        x, y = k * k, (place / k) ** 2 - pitch**2
        total, sum_x, sum_y = total + weight, sum_x + weight * x, sum_y + weight * y
        sum_xx, sum_xy = sum_xx + weight * x * x, sum_xy + weight * x * y
        slope = (sum_xy - sum_x * sum_y / total) / (sum_xx - sum_x**2 / total + 100)
        slope = min(max(slope, 0.0), 0.03 * pitch**2)
        squared = pitch**2 + (sum_y - slope * sum_x) / total
    squared = max(squared, 0.5 * pitch**2)
    return found, math.sqrt(squared), slope / squared


class Partials(ToneGroup):
    """Pitch, stiffness, and each pool of partials' level, purity, decay and beating; then the attack's noise."""

    width = 11 + 7 * len(POOLS) + 12 + 6

    def describe(self, tone: Floats, length: int) -> Floats:
        length = max(length, WINDOW + 2 * SHORT)
        pitch, wander, aperiodicity = _fundamental(tone, length)
        size = 8192 if length <= 8192 else 16384 if length <= 16384 else 32768
        used = min(length, size)
        padded = np.zeros(size, np.float32)
        padded[:used] = tone[:used] * hann(size)[np.arange(used) * size // used]
        per_hertz = size / TONE_RATE
        spectrum = _decibels(power_spectrum(padded)[: int((TOP + 2 * pitch) * per_hertz)])
        found, bins, stiffness = _trace(spectrum, pitch * per_hertz, size / used)
        places, levels, heights, misses = found.T
        present = (places > 0).astype(float)
        clear = np.clip((heights - 10) / 10, 0, 1)
        levels = np.where(places > 0, np.maximum(levels - spectrum.max(), -70), -70)
        octave = math.log2(bins / per_hertz / 261.6)
        stiffness = math.log10(stiffness + 1e-5)
        stiffer = stiffness - float(np.interp(octave, *PIANO_STIFFNESS))
        roughness = np.abs(np.diff(levels, 2)[:10]) @ present[2:12] / (present[2:12].sum() + 1)
        notches = levels[1:11] - np.maximum(levels[:10], levels[2:12])
        below = spectrum[: max(int(0.7 * bins), 2)]
        return np.concatenate(
            (
                [octave, stiffness, math.tanh(stiffer / 0.3), math.exp(-((stiffer / 0.2) ** 2))],
                [math.log(length), math.log(wander + 1e-3)],
                [math.log(aperiodicity + 1e-3), clear.sum(), roughness],
                [below.max() - spectrum.max(), below.mean() - spectrum.max()],
                [levels[1:8:2].mean() - levels[2:9:2].mean(), notches.min(), notches[:5].min()],
                _pool(levels, np.ones(PARTIALS)),
                _pool(heights, present),
                _pool(np.log(np.abs(misses) + 0.05), clear),
                *self._over_time(tone, length, places / size * WINDOW, clear),
            )
        )

    def _over_time(self, tone: Floats, length: int, places: Floats, clear: Floats) -> list[Floats]:
        count = min(max(length // (WINDOW // 2) - 1, 3), 24)
        hop = min((length - WINDOW) // (count - 1), WINDOW // 2)
        power = power_spectrum(strided_frames(tone, count, WINDOW, hop) * hann(WINDOW))[:, :1200]
        levels = _decibels(power)
        tracks = levels[:, np.rint(places).astype(int)]
        times = np.arange(count) - (count - 1) / 2
        slopes = times @ tracks / (times @ times)
        rests = tracks - tracks.mean(axis=0) - np.outer(times, slopes)
        decays = np.arcsinh(slopes * TONE_RATE / hop / 20)
        halves = np.rint((np.concatenate(([0], places[:-1])) + places) / 2).astype(int)
        between = levels[0, halves] - tracks[0]
        # How the pitch moves: a plucked string starts sharp, and a bow or breath wavers.
        near = np.rint(places).astype(int)[:, None] + np.arange(-2, 3)
        shares = power[:, near]
        centres = np.vecdot(shares, near) / (shares.sum(axis=2) + 1e-20)
        weights = clear * places**2
        cents = 1731 * (centres / np.maximum(places, 1)) @ weights / (weights.sum() + 1e-6)
        glide = [cents[0] - cents[1], cents[0] - cents[min(count - 1, 6)], cents[1:8].std()]
        # The attack, in 3 bands and 4 short windows, against the window after them.
        shorts = power_spectrum(strided_frames(tone, 10, SHORT, SHORT // 2)[[0, 1, 2, 4, 9]] * hann(SHORT))
        bands = _decibels(np.add.reduceat(shorts[:, :186], [1, 10, 50], axis=1))
        return [
            _pool(decays, clear),
            _pool(np.log(rests.std(axis=0) + 0.05), clear),
            _pool(tracks[1] - tracks[0], clear),
            _pool(between, (places > 0).astype(float)),
            np.arcsinh((bands[:-1] - bands[-1]).ravel() / 5),
            np.arcsinh(2 * np.array(glide)),
        ]
