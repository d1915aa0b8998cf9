"""Front ends that live inside a network's graph, so that training and listening share them.

Each takes and returns its state; a stream starts from zeros.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from timbrel.features.waveform import Waveform

QUIETEST = -6.0  # log10 of a band's power, some 85 dB under a full-scale tone: level control lifts nothing fainter


def with_past(past: Tensor, new: Tensor, dim: int = 1) -> tuple[Tensor, Tensor]:
    """Join the kept end of a stream to its new part; return the whole, and the end to keep next."""
    whole = torch.cat([past.to(new.dtype), new], dim)
    return whole, whole[(slice(None),) * dim + (slice(-past.shape[dim], None),)]


class LogMel(nn.Module):
    """`waveform` frames (streams, frames, 320) to log10 band powers (streams, frames * 320 / hop, bands).

    A row's Hann window ends at the newest sample of its hop. `filters` is (bands, window // 2 + 1).
    """

    basis: Tensor
    filters: Tensor

    def __init__(self, filters: Tensor, *, window: int = 400, hop: int = 160) -> None:
        super().__init__()
        self.window, self.hop, self.overlap = window, hop, window - hop
        turns = torch.outer(torch.arange(window // 2 + 1), torch.arange(window)).double() / window
        basis = torch.cat([torch.cos(2 * math.pi * turns), torch.sin(2 * math.pi * turns)]) * torch.hann_window(window)
        self.register_buffer("basis", basis.T.float().contiguous(), persistent=False)
        self.register_buffer("filters", filters.T.float().contiguous(), persistent=False)

    def forward(self, frames: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """`past` is (streams, overlap)."""
        samples, past = with_past(past, frames.flatten(1))
        starts = torch.arange(frames.shape[1] * (Waveform.window // self.hop), device=frames.device) * self.hop
        windows = samples[:, starts[:, None] + torch.arange(self.window, device=frames.device)]
        with torch.autocast(frames.device.type, enabled=False):
            parts = windows @ self.basis
            real, imaginary = (parts * parts).chunk(2, -1)
            return ((real + imaginary) @ self.filters + 1e-14).log10(), past


def level_control(bands: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
    """Log band powers (streams, rows, bands) relative to the loudest band of the last rows, so at most 0.

    `past` is (streams, rows remembered).
    """
    peaks, next_past = with_past(past, (bands.amax(-1) - QUIETEST).relu())
    # In one dimension, torch's exporter would fix the number of rows.
    loudest = F.max_pool2d(peaks[:, None, :, None], (past.shape[1] + 1, 1), 1)[:, 0]
    return bands - (loudest + QUIETEST), next_past
