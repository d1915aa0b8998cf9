"""Banks of filters that work in place on float32 `(time, channels)`, and keep their state between blocks.

Channels are the inner loop, so that the recursions in time compile to vector instructions.
"""

import numpy as np
from numba import njit

from timbrel.arrays import Floats

compiled = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)

LEVEL_SECONDS = 0.3
QUIETEST_RMS = 1e-4  # -80 dB: anything below is not lifted all the way
DC_CUTOFF = 15.0
TRICKLE = 1e-9  # keeps a silent filter's state out of the denormal range, which is slow on many CPUs


def bark(hertz: Floats) -> Floats:
    return 13 * np.arctan(0.00076 * hertz) + 3.5 * np.arctan((hertz / 7500) ** 2)


def hertz_at(barks: Floats) -> Floats:
    hertz = np.geomspace(1, 24000, 20000)
    return np.interp(barks, bark(hertz), hertz)


@compiled
def _level(samples: Floats, pole: float, dc_rate: float, state: Floats) -> Floats:
    levelled = np.empty(len(samples), np.float32)
    offset, energy, weight = state
    for t in range(len(samples)):
        offset += dc_rate * (samples[t] - offset)
        sample = samples[t] - offset
        energy, weight = pole * energy + sample * sample + TRICKLE**2, pole * weight + 1
        levelled[t] = sample / max(np.sqrt(energy / weight), QUIETEST_RMS) + TRICKLE
    state[0], state[1], state[2] = offset, energy, weight
    return levelled


class LevelControl:
    """Brings mono samples to an RMS of 1, and takes out DC, knowing only the past."""

    def __init__(self, sample_rate: int) -> None:
        self._pole = float(np.exp(-1 / (LEVEL_SECONDS * sample_rate)))
        self._dc_rate = 2 * np.pi * DC_CUTOFF / sample_rate
        self._state = np.zeros(3)

    def __call__(self, samples: Floats) -> Floats:
        return _level(samples, self._pole, self._dc_rate, self._state)


@compiled
def _gammatone(x: Floats, cos: Floats, sin: Floats, gain: Floats, real: Floats, imaginary: Floats) -> None:
    for t in range(x.shape[0]):
        for s in range(real.shape[0]):
            for c in range(x.shape[1]):
                a, b = real[s, c], imaginary[s, c]
                x[t, c] = real[s, c] = gain[c] * x[t, c] + cos[c] * a - sin[c] * b
                imaginary[s, c] = sin[c] * a + cos[c] * b


class Gammatone:
    """Sections with unit gain at the centre. Each is the real part of a complex pole, which float32 can hold."""

    def __init__(self, centres: Floats, bandwidths: Floats, sections: int, sample_rate: int) -> None:
        turn = np.exp(2j * np.pi * centres / sample_rate)
        pole = np.exp(-2 * np.pi * bandwidths / sample_rate) * turn
        gain = 2 / np.abs(1 / (1 - pole / turn) + 1 / (1 - pole.conj() / turn))
        self._coefficients = np.array([pole.real, pole.imag, gain], np.float32)
        self._state = np.zeros((2, sections, len(centres)), np.float32)

    def __call__(self, x: Floats) -> Floats:
        _gammatone(x, *self._coefficients, *self._state)
        return x


@compiled
def _butterworth(x: Floats, warped: Floats, scale: Floats, first: Floats, second: Floats) -> None:
    for t in range(x.shape[0]):
        for s in range(first.shape[0]):
            for c in range(x.shape[1]):
                a, b = first[s, c], second[s, c]
                band = scale[c] * (a + warped[c] * (x[t, c] - b))
                x[t, c] = low = b + warped[c] * band
                first[s, c], second[s, c] = band + band - a, low + low - b


class Butterworth:
    """Second-order low-pass sections, in the state-variable form, which stays exact at low cut-offs."""

    def __init__(self, cutoffs: Floats, sections: int, sample_rate: int) -> None:
        warped = np.tan(np.pi * cutoffs / sample_rate)
        self._coefficients = np.array([warped, 1 / (1 + warped * (warped + np.sqrt(2)))], np.float32)
        self._state = np.zeros((2, sections, len(cutoffs)), np.float32)

    def __call__(self, x: Floats) -> Floats:
        _butterworth(x, *self._coefficients, *self._state)
        return x


@compiled
def _one_pole(x: Floats, rate: np.float32, state: Floats) -> None:
    for s in range(state.shape[0]):
        for t in range(x.shape[0]):
            for c in range(x.shape[1]):
                x[t, c] = state[s, c] = state[s, c] + rate * (x[t, c] - state[s, c])


class OnePole:
    """Low-pass sections with unit gain at DC."""

    def __init__(self, seconds: float, sections: int, sample_rate: int, channels: int, rest: float = 0) -> None:
        self._rate = np.float32(1 - np.exp(-1 / (seconds * sample_rate)))
        self._state = np.full((sections, channels), rest, np.float32)

    def __call__(self, x: Floats) -> Floats:
        _one_pole(x, self._rate, self._state)
        return x
