"""The network's spectrograms: a long window that resolves harmonics, and a short one for attacks."""

import math

import torch
from torch import Tensor, nn

from timbrel.features.waveform import LongWaveform
from timbrel_training.neural.bank import SAMPLE_RATE

FRAME = LongWaveform.window  # half as many calls as at 20 ms, and a first label still comes in time
BANDS = 128
CORNER = 400  # the bands are evenly spaced below about this many hertz, and logarithmically above
LONG, SHORT = 1024, 256
LONG_ROWS, SHORT_ROWS = 2, 4  # spectra a frame
OVERLAP = LONG - FRAME // LONG_ROWS
BLOCK = 32  # samples; every window and hop is a multiple of it
_SPAN = math.log1p(SAMPLE_RATE / 2 / CORNER)


def band_places(hertz: Tensor) -> Tensor:
    return torch.log1p(hertz / CORNER) / _SPAN * (BANDS + 2) - 3


def band_centres() -> Tensor:
    return CORNER * torch.expm1((torch.arange(BANDS) + 3) / (BANDS + 2) * _SPAN)


class Spectra(nn.Module):
    """Log band powers of `rows` evenly spaced windows a frame, the last of which ends with the frame.

    The Fourier transform is one Cooley-Tukey step, as two small matrix products. A single matrix would be as large as
    the rest of the model, and onnxruntime's own DFT is ten times slower.
    """

    places: Tensor
    taper: Tensor
    across: Tensor
    within: Tensor
    filters: Tensor

    def __init__(self, window: int, rows: int) -> None:
        super().__init__()
        self.rows, self.blocks = rows, window // BLOCK
        blocks, samples = torch.arange(self.blocks), torch.arange(BLOCK)
        bins = blocks[:, None] + self.blocks * torch.arange(BLOCK // 2 + 1)
        across = torch.exp(-2j * math.pi * torch.outer(blocks, blocks).double() / self.blocks)
        within = torch.exp(-2j * math.pi * (bins[:, None] * samples[:, None]).double() / window)
        centres = band_centres()
        widths = torch.gradient(centres)[0].clamp(min=SAMPLE_RATE / window)
        filters = (1 - (bins[..., None] * (SAMPLE_RATE / window) - centres).abs() / widths).relu()
        filters[(bins < 2) | (bins > window // 2)] = 0  # a DC offset reaches the first two bins
        ends = OVERLAP + (torch.arange(rows) + 1) * (FRAME // rows)
        buffers = {
            "places": ((ends[:, None] - window) // BLOCK + blocks).flatten(),
            "taper": (torch.hann_window(window) * (400 / window)).view(self.blocks, BLOCK),
            "across": torch.view_as_real(across).transpose(1, 2).flatten(0, 1).float(),
            "within": torch.view_as_real(torch.cat([within, 1j * within], 1)).transpose(2, 3).flatten(2).float(),
            "filters": filters.flatten(0, 1),
        }
        for name, values in buffers.items():
            self.register_buffer(name, values.contiguous(), persistent=False)

    def forward(self, blocks: Tensor, starts: Tensor) -> Tensor:
        """From (streams, blocks, BLOCK) and the frames' first blocks (frames, 1) to (streams, frames, rows * BANDS)."""
        windows = blocks.index_select(1, (starts + self.places).flatten()).view(-1, self.blocks, BLOCK) * self.taper
        halfway = (self.across @ windows).view(-1, self.blocks, 2 * BLOCK)
        parts = (halfway.transpose(0, 1) @ self.within).transpose(0, 1)
        real, imaginary = (parts * parts).chunk(2, -1)
        powers = (real + imaginary).flatten(1) @ self.filters
        return (powers + 1e-14).log10().view(blocks.shape[0], -1, self.rows * BANDS)
