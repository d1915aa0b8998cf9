"""The spectra and fixed matrices that several groups use."""

from functools import cache

import numpy as np

from timbrel.arrays import Floats

TINY = 1e-20


@cache
def hamming(size: int) -> Floats:
    return np.hamming(size).astype(np.float32)


@cache
def hann(size: int) -> Floats:
    """The periodic window, which keeps a DC offset out of every bin past the second."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def scaled_fft(samples: Floats, size: int | None = None) -> np.ndarray:
    """The DFT over its size. Unscaled, numpy takes float32 through float64 row by row, which is 6 times slower."""
    return np.fft.rfft(samples, size, norm="forward")


def power_spectrum(windowed: Floats) -> Floats:
    """|DFT|² along the last axis."""
    parts = scaled_fft(windowed).view(windowed.dtype)
    parts *= windowed.shape[-1]
    parts *= parts
    return parts[..., ::2] + parts[..., 1::2]


def mel_edges(bands: int, low: float, high: float) -> Floats:
    """The `bands + 2` corner frequencies of triangles spread evenly on Slaney's mel scale."""
    octave = np.log(6.4) / 27
    ends = [3 * hertz / 200 if hertz < 1000 else 15 + np.log(hertz / 1000) / octave for hertz in (low, high)]
    mels = np.linspace(ends[0], ends[1], bands + 2)
    return np.where(mels < 15, 200 * mels / 3, 1000 * np.exp((mels - 15) * octave))


@cache
def mel_filters(sample_rate: int, size: int, bands: int, low: float = 0, high: float | None = None) -> Floats:
    """Triangles of unit area, `(size // 2 + 1, bands)`."""
    edges = mel_edges(bands, low, high or sample_rate / 2)
    hertz = np.fft.rfftfreq(size, 1 / sample_rate)[:, None]
    rising = (hertz - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - hertz) / (edges[2:] - edges[1:-1])
    return (np.maximum(0, np.minimum(rising, falling)) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


@cache
def dct_matrix(size: int, count: int) -> Floats:
    """The first `count` columns of the orthonormal DCT-II, `(size, count)`."""
    matrix = np.sqrt(2 / size) * np.cos(np.pi / size * np.outer(np.arange(size) + 0.5, np.arange(count)))
    matrix[:, 0] /= np.sqrt(2)
    return matrix.astype(np.float32)


def lifter(count: int) -> Floats:
    """Weights for c0, c1 and so on that even out their spread."""
    return (np.maximum(np.arange(count), 1) ** 0.6).astype(np.float32)
