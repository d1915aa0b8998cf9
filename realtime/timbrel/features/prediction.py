"""Linear prediction by the autocorrelation method."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.features.filters import TINY, hamming


def autocorrelation(frames: Floats, order: int) -> Floats:
    """Lags 0 to `order` of each Hamming-windowed frame `(n, size)`, in float64: the equations are ill-conditioned."""
    count, size = frames.shape
    padded = np.zeros((count, size + order))
    np.multiply(frames, hamming(size), out=padded[:, :size])
    shifted = np.ndarray((count, order + 1, size), padded.dtype, padded, 0, (padded.strides[0], 8, 8))
    return np.vecdot(shifted, shifted[:, :1])


def predictor(lags: Floats) -> Floats:
    """a1..ap of the filter A(z) = 1 + a1/z + ... that whitens a signal with these lags `(n, p + 1)`."""
    places = np.arange(lags.shape[1] - 1)
    toeplitz = lags[:, np.abs(places - places[:, None])]
    # A trace of white noise keeps silence and pure tones solvable.
    toeplitz[:, places, places] += 1e-12 * lags[:, :1] + TINY
    return -np.linalg.solve(toeplitz, lags[:, 1:, None])[:, :, 0]
