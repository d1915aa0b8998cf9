"""The network: two spectrograms, causal convolutions over time and pitch, their changes, and a second of memory."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from timbrel.labels import INSTRUMENT_LABELS
from timbrel_training.neural.instruments import spectra
from timbrel_training.neural.instruments.spectra import BANDS, BLOCK, FRAME, LONG_ROWS, SHORT_ROWS, Spectra
from timbrel_training.neural.spectrum import level_control, with_past

HARMONICS = (0.5, 1.5, 2, 3, 4, 5)
LEVEL_FRAMES = 40
RANGE = 7.0  # bels kept under the loudest band
WIDTH = 128
SPACINGS = (1, 2, 4)  # frames between the moments that each `Movement` compares
MEMORY_FRAMES = (1, 4, 10, 25)  # the timbre is averaged over each of these
# (channels, stride over the bands) of each convolution. The large network needs a GPU to train.
SIZES = {
    "small": ((16, 2), (32, 2), (48, 2), (64, 2), (96, 2)),
    "large": ((32, 1), (48, 2), (48, 1), (80, 2), (80, 1), (128, 2), (128, 2)),
}


class CausalConvolution(nn.Module):
    """Over (streams, channels, frames, bands), seeing two frames back."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, 3, (1, stride), (0, 1), bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs and stride == 1

    def forward(self, maps: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        if self.training:  # joined in any other layout, the maps would be copied twice
            past, maps = (part.contiguous(memory_format=torch.channels_last) for part in (past, maps))
        whole, past = with_past(past, maps, 2)
        result = self.norm(self.convolution(whole))
        return (result + maps if self.residual else result).relu(), past


class Movement(nn.Module):
    """Adds to the timbre (streams, frames, WIDTH) how it has been changing: attack, vibrato and decay."""

    def __init__(self, spacing: int) -> None:
        super().__init__()
        self.spacing = spacing
        self.norm = nn.LayerNorm(WIDTH)
        self.inner, self.outer = nn.Linear(3 * WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, timbre: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        whole, past = with_past(past, self.norm(timbre))
        lag = self.spacing
        moments = torch.cat([whole[:, : -2 * lag], whole[:, lag:-lag], whole[:, 2 * lag :]], -1)
        return timbre + self.outer(self.inner(moments).relu()), past


class InstrumentNetwork(nn.Module):
    """Frames (streams, frames, FRAME) and state to a logit for each label, an embedding, and the next state."""

    overtones: Tensor
    heights: Tensor

    def __init__(self, size: str = "small") -> None:
        super().__init__()
        self.long, self.short = Spectra(spectra.LONG, LONG_ROWS), Spectra(spectra.SHORT, SHORT_ROWS)
        multiples = torch.tensor(HARMONICS)[:, None]
        overtones = spectra.band_places(multiples * spectra.band_centres()).round().clamp(0, BANDS - 1).long()
        self.register_buffer("overtones", overtones, persistent=False)
        self.register_buffer("heights", torch.linspace(-1, 1, BANDS), persistent=False)
        channels, bands = LONG_ROWS + SHORT_ROWS + len(overtones) + 1, BANDS
        self.shapes = {"samples": (spectra.OVERLAP // BLOCK, BLOCK), "levels": (LEVEL_FRAMES,)}
        self.layers = nn.ModuleList()
        for number, (outputs, stride) in enumerate(SIZES[size]):
            self.shapes[f"maps{number}"] = (channels, 2, bands)
            self.layers.append(CausalConvolution(channels, outputs, stride))
            channels, bands = outputs, bands // stride
        self.gather = nn.Linear(channels * bands, WIDTH)
        self.movements = nn.ModuleList(map(Movement, SPACINGS))
        self.shapes |= {f"movement{spacing}": (2 * spacing, WIDTH) for spacing in SPACINGS}
        self.norm = nn.LayerNorm(WIDTH)
        self.memory = nn.Linear(len(MEMORY_FRAMES) * WIDTH, WIDTH)
        self.shapes["memory"] = (WIDTH, max(MEMORY_FRAMES) - 1)
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(WIDTH, len(INSTRUMENT_LABELS))

    def new_state(self, streams: int) -> dict[str, Tensor]:
        return {name: self.heights.new_zeros(streams, *shape) for name, shape in self.shapes.items()}

    def hear(self, frames: Tensor, samples: Tensor, levels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The part without weights: level-free spectra (streams, frames, rows * BANDS), and the next state."""
        blocks, samples = with_past(samples, frames.reshape(frames.shape[0], -1, BLOCK))
        starts = torch.arange(0, frames.shape[1] * (FRAME // BLOCK), FRAME // BLOCK, device=frames.device)[:, None]
        relative, levels = level_control(torch.cat([self.long(blocks, starts), self.short(blocks, starts)], 2), levels)
        return relative.clamp(min=-RANGE) * 0.5 + RANGE / 4, samples, levels

    def forward(self, frames: Tensor, samples: Tensor, levels: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        heard, samples, levels = self.hear(frames, samples, levels)
        logits, embedding, *after = self.judge(heard, *state)
        return logits, embedding, samples, levels, *after

    def judge(self, heard: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        *pasts, memory = state
        overtones = heard.index_select(2, self.overtones.flatten() + (LONG_ROWS - 1) * BANDS)
        heights = self.heights.to(heard.dtype).expand(*heard.shape[:2], -1)
        maps = torch.cat([heard, overtones, heights], 2).unflatten(2, (-1, BANDS)).transpose(1, 2)
        spectrum = maps[:, LONG_ROWS - 1]
        for number, layer in enumerate(self.layers):
            maps, pasts[number] = layer(maps, pasts[number])
        timbre = self.gather(self.dropout(maps.transpose(1, 2).flatten(2)))
        for number, movement in enumerate(self.movements, len(self.layers)):
            timbre, pasts[number] = movement(timbre, pasts[number])
        timbre = self.norm(timbre).relu().float()
        with torch.autocast(heard.device.type, enabled=False):
            whole, memory = with_past(memory, timbre.transpose(1, 2), 2)
            means = [F.avg_pool2d(whole[:, :, None, max(MEMORY_FRAMES) - n :], (1, n), 1) for n in MEMORY_FRAMES]
            context = self.memory(torch.cat(means, 1).squeeze(2).transpose(1, 2)).relu()
            logits = self.head(self.dropout(context))
        return logits, torch.cat([timbre, context, spectrum], -1), *pasts, memory
