"""Seneff's (1988) model of the ear. A gammatone bank stands in for her tabulated filters."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.ear.filters import Gammatone, OnePole, bark, compiled, hertz_at

SAMPLE_RATE = 16000
_LOWEST, _HIGHEST = bark(np.array([130.0, 6400.0]))
CENTRES = hertz_at(np.linspace(_LOWEST, _HIGHEST, 40))

INFLOW, LEAK = 58.33, 8.333  # of the synapse's reservoir, per second
RESTING_STORE = INFLOW / (INFLOW + LEAK)
RESTING_FLOW = LEAK * RESTING_STORE


@compiled
def _adapt(x: Floats, store: Floats) -> None:
    for t in range(x.shape[0]):
        for c in range(x.shape[1]):
            x[t, c] = flow = max(np.float32(INFLOW) * (x[t, c] - store[c]), np.float32(0))
            store[c] += (flow - np.float32(LEAK) * store[c]) * np.float32(1 / SAMPLE_RATE)


class HairCells:
    """Stages 2 to 5: rectifying, adapting, losing synchrony, and rapid gain control."""

    def __init__(self, channels: int) -> None:
        self._store = np.full(channels, RESTING_STORE, np.float32)
        self._smooth = OnePole(40e-6, 4, SAMPLE_RATE, channels, RESTING_FLOW)
        self._average = OnePole(3e-3, 1, SAMPLE_RATE, channels, RESTING_FLOW)

    def __call__(self, motion: Floats) -> Floats:
        flow = 10 * np.arctan(65 * np.maximum(motion, 0)) + np.exp(650 * motion.clip(-0.05, 0))
        _adapt(flow, self._store)
        self._smooth(flow)
        return flow / (1 + 0.002 * self._average(flow.copy()))


class SeneffEar:
    def __init__(self) -> None:
        self._gains = np.minimum(CENTRES / 1600, 1).astype(np.float32)
        self._bank = Gammatone(CENTRES, 1.019 * (24.7 + 0.108 * CENTRES), 4, SAMPLE_RATE)
        self._cells = HairCells(len(CENTRES))

    def rates(self, samples: Floats) -> Floats:
        """Firing rates `(time, 40)` for the next float32 samples."""
        return self._cells(self._bank(samples[:, None] * self._gains))
