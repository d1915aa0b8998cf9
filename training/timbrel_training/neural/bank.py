"""Recordings held as one tensor on the training device, to be cut into batches there."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from timbrel.arrays import Floats

SAMPLE_RATE = 16000


class Bank:
    """Mono recordings, each scaled to unit RMS."""

    def __init__(self, recordings: Sequence[Floats | Tensor], device: torch.device) -> None:
        pieces = [torch.as_tensor(recording) for recording in recordings]
        scaled = [(piece * (piece.square().mean() + 1e-12).rsqrt()).half() for piece in pieces]
        self.samples = torch.cat([piece.to(device) for piece in scaled])
        self.lengths = torch.from_numpy(np.array([len(piece) for piece in pieces])).to(device)
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.device = device

    def __len__(self) -> int:
        return len(self.lengths)

    def pick(self, count: int, weights: Tensor | None = None) -> Tensor:
        """Random recordings' numbers; without `weights`, in proportion to their lengths."""
        bounds = (self.lengths if weights is None else weights).double().cumsum(0)
        draws = torch.rand(count, device=self.device, dtype=torch.float64) * bounds[-1]
        return torch.searchsorted(bounds, draws, right=True).clamp(max=len(self) - 1)

    def read(self, index: Tensor, positions: Tensor, *, loop: bool = False) -> Tensor:
        """Recordings `index` (rows,) at fractional sample `positions` (rows, n); silent outside them unless looped."""
        starts, lengths = self.starts[index, None], self.lengths[index, None]
        if loop:
            positions = positions % lengths
        inside = (positions >= 0) & (positions < lengths - 1)
        return interpolate(self.samples, positions.double() + starts) * inside

    def crop(self, index: Tensor, length: int, speed: Tensor | None = None) -> Tensor:
        """`length` samples from a random place in each recording, looped if short, at `speed` (rows, 1)."""
        ramp = torch.arange(length, device=self.device, dtype=torch.float64)[None] * (1 if speed is None else speed)
        slack = (self.lengths[index, None] - ramp[:, -1:]).clamp(min=0)
        return self.read(index, ramp + (torch.rand_like(slack) * slack).floor(), loop=True)


def interpolate(samples: Tensor, positions: Tensor) -> Tensor:
    """One-dimensional `samples` at fractional `positions` of any shape, by a cubic (Catmull-Rom) spline."""
    whole = positions.floor()
    t = (positions - whole).float()
    first = (whole.long() - 1).clamp(0, len(samples) - 4)
    a, b, c, d = (samples[offset:][first].float() for offset in range(4))
    return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
