"""The detailed model up to the synapse: from sound pressure to each nerve fibre's rate of transmitter release.

The basilar membrane is Lopez-Poveda and Meddis's (2001) dual-resonance filter bank, and the hair cell and synapse are
Sumner and others' (2002). Units are SI unless stated.
"""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.ear.filters import Butterworth, Gammatone, OnePole, compiled

SAMPLE_RATE = 44100
STAPES_VELOCITY = 1.4e-4  # per pascal
ATTENUATION = 10 ** (-30 / 20)  # the hair cell is a guinea pig's, and would saturate by 20 dB SPL
CILIA_SECONDS, CILIA_GAIN = 2.13e-3, 10 ** (16 / 20)

# Fibres of high, medium and low spontaneous rate. Calcium is in units of 1e-11, to keep its cube within float32.
CALCIUM_CONDUCTANCE = np.array([450, 425, 275], np.float32)
CALCIUM_THRESHOLD = np.array([0, 2.5, 4.2], np.float32)
VESICLES = np.array([8, 9, 6], np.float32)
RELEASE, REFILL, REUSE, LOSS, REUPTAKE = np.array([0.2, 10, 66.3, 2580, 6580], np.float32)
CALCIUM_REVERSAL, POTASSIUM_REVERSAL, ENDOLYMPH = np.array([0.066, -0.06645, 0.1], np.float32)
POTASSIUM_CONDUCTANCE, CAPACITANCE, CALCIUM_SECONDS, DT = np.array([18e-9, 6e-12, 1e-4, 1 / SAMPLE_RATE], np.float32)


@compiled
def _compress(x: Floats, linear: Floats, compressed: Floats) -> None:
    for t in range(x.shape[0]):
        for c in range(x.shape[1]):
            size = abs(x[t, c])
            x[t, c] = np.copysign(min(linear[c] * size, compressed[c] * np.sqrt(np.sqrt(size))), x[t, c])


class BasilarMembrane:
    def __init__(self, centres: Floats) -> None:
        def fitted(intercept: float, slope: float) -> Floats:
            return 10 ** (intercept + slope * np.log10(centres))

        linear_centres = np.minimum(fitted(-0.067, 1.016), 0.45 * SAMPLE_RATE)
        self._linear_gain = (STAPES_VELOCITY * fitted(4.2, -0.48)).astype(np.float32)
        self._linear_band = Gammatone(linear_centres, fitted(0.037, 0.785), 3, SAMPLE_RATE)
        self._linear_low = Butterworth(linear_centres, 4, SAMPLE_RATE)
        self._gain = np.full(len(centres), STAPES_VELOCITY, np.float32)
        self._before, self._after = (Gammatone(centres, fitted(-0.031, 0.774), 3, SAMPLE_RATE) for _ in range(2))
        self._compression = np.array([fitted(1.402, 0.819), fitted(1.619, -0.818)], np.float32)
        self._low = Butterworth(centres, 3, SAMPLE_RATE)

    def __call__(self, pascals: Floats) -> Floats:
        """Velocity `(time, centres)`."""
        velocity = self._before(pascals[:, None] * self._gain)
        _compress(velocity, *self._compression)
        self._low(self._after(velocity))
        velocity += self._linear_low(self._linear_band(pascals[:, None] * self._linear_gain))
        return velocity


def _conductance(displacement: Floats) -> Floats:
    closing = np.clip(7e-9 - displacement, -2e-7, 2e-7)  # far past where the channels are all shut
    slow = np.exp(np.maximum(7e-9 - displacement, -2e-6).clip(max=2e-7) * (1 / 85e-9))
    return 8e-9 / (1 + slow * (1 + np.exp(closing * (1 / 5e-9)))) + 0.741e-9


def _opening(voltage: Floats) -> Floats:
    return 400 / (400 + np.exp(-130 * voltage))


@compiled
def _charge(x: Floats, voltage: Floats) -> None:
    """Turn conductances into the hair cell's voltages, in place."""
    for t in range(x.shape[0]):
        for c in range(x.shape[1]):
            current = x[t, c] * (voltage[c] - ENDOLYMPH) + POTASSIUM_CONDUCTANCE * (voltage[c] - POTASSIUM_REVERSAL)
            x[t, c] = voltage[c] = voltage[c] - current * (DT / CAPACITANCE)


@compiled
def _admit_calcium(opening: Floats, voltage: Floats, gate: Floats, calcium: Floats) -> None:
    """Turn the gates' steady openings into the cube of calcium per unit of conductance, in place."""
    for t in range(opening.shape[0]):
        for c in range(opening.shape[1]):
            gate[c] = m = gate[c] + (opening[t, c] - gate[c]) * (DT / CALCIUM_SECONDS)
            inflow = m * m * m * (CALCIUM_REVERSAL - voltage[t, c])
            calcium[c] = level = calcium[c] + (inflow - calcium[c]) * (DT / CALCIUM_SECONDS)
            opening[t, c] = level * level * level


@compiled
def _release(cubed: Floats, free: Floats, cleft: Floats, reused: Floats) -> Floats:
    rates = np.empty((cubed.shape[0], len(VESICLES), cubed.shape[1]), np.float32)
    for kind in range(len(VESICLES)):
        gain, threshold, most = CALCIUM_CONDUCTANCE[kind] ** 3, CALCIUM_THRESHOLD[kind] ** 3, VESICLES[kind]
        for t in range(cubed.shape[0]):
            for c in range(cubed.shape[1]):
                q, taken, returned = free[kind, c], cleft[kind, c], REUSE * reused[kind, c]
                rates[t, kind, c] = rate = RELEASE * max(gain * cubed[t, c] - threshold, np.float32(0)) * q
                free[kind, c] = q + DT * (REFILL * (most - q) + returned - rate)
                # The constant keeps an idle cleft out of the denormal range.
                cleft[kind, c] = taken + DT * (rate - (LOSS + REUPTAKE) * taken) + np.float32(1e-20)
                reused[kind, c] += DT * (REUPTAKE * taken - returned)
    return rates


class Synapses:
    """Hair cells, each with a synapse of every kind. They start at rest."""

    def __init__(self, channels: int) -> None:
        self._cilia = OnePole(CILIA_SECONDS, 1, SAMPLE_RATE, channels)
        open_ = _conductance(np.zeros(channels, np.float32))
        self._voltage = (open_ * ENDOLYMPH + POTASSIUM_CONDUCTANCE * POTASSIUM_REVERSAL) / (
            open_ + POTASSIUM_CONDUCTANCE
        )
        self._gate = _opening(self._voltage)
        self._calcium = self._gate**3 * (CALCIUM_REVERSAL - self._voltage)
        k = RELEASE * np.maximum(np.outer(CALCIUM_CONDUCTANCE, self._calcium) ** 3 - CALCIUM_THRESHOLD[:, None] ** 3, 0)
        free = REFILL * VESICLES[:, None] / (REFILL + k * LOSS / (LOSS + REUPTAKE))
        cleft = k * free / (LOSS + REUPTAKE)
        self._stores = free, cleft, cleft * REUPTAKE / REUSE

    def __call__(self, velocity: Floats) -> Floats:
        """Releases per second, `(time, kinds, channels)`."""
        voltage = _conductance(self._cilia(velocity * (ATTENUATION * CILIA_GAIN * CILIA_SECONDS)))
        _charge(voltage, self._voltage)
        calcium = _opening(voltage)
        _admit_calcium(calcium, voltage, self._gate, self._calcium)
        return _release(calcium, *self._stores)
