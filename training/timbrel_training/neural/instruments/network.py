"""The network: two spectrograms, causal convolutions over time and pitch, and a recurrent memory."""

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
WIDTH = 256
# (channels, stride over the bands) of each convolution
LAYERS = ((32, 1), (48, 2), (48, 1), (80, 2), (80, 1), (128, 2), (128, 2))


class CausalConvolution(nn.Module):
    """Over (streams, channels, frames, bands), seeing two frames back."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, 3, (1, stride), (0, 1), bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs and stride == 1

    def forward(self, maps: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        whole, past = with_past(past, maps, 2)
        if self.training:
            whole = whole.contiguous(memory_format=torch.channels_last)
        result = self.norm(self.convolution(whole))
        return (result + maps if self.residual else result).relu(), past


class Memory(nn.GRU):
    def step(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Over (streams, frames, width), from `state` (streams, width)."""
        if not torch.onnx.is_in_onnx_export():
            outputs, state = self(inputs, state[None].contiguous())
            return outputs, state[0]
        # Left to itself, the exporter fixes the number of frames. ONNX has the first two gates the other way round.
        weights, recurrent, *biases = (
            torch.cat([update, reset, new])[None] for reset, update, new in (p.chunk(3) for p in self.parameters())
        )
        outputs = torch.onnx.ops.symbolic(
            "GRU",
            (inputs.transpose(0, 1), weights, recurrent, torch.cat(biases, 1), None, state[None]),
            {"hidden_size": self.hidden_size, "linear_before_reset": 1},
            dtype=inputs.dtype,
            shape=(inputs.shape[1], 1, inputs.shape[0], self.hidden_size),
        ).squeeze(1)
        return outputs.transpose(0, 1), outputs[-1]


class InstrumentNetwork(nn.Module):
    """Frames (streams, frames, FRAME) and state to a logit for each label, an embedding, and the next state."""

    overtones: Tensor
    heights: Tensor

    def __init__(self, *, harmonics: bool = True, recurrent: bool = True, pooled: bool = False) -> None:
        super().__init__()
        self.long, self.short = Spectra(spectra.LONG, LONG_ROWS), Spectra(spectra.SHORT, SHORT_ROWS)
        multiples = torch.tensor(HARMONICS if harmonics else (1.0,))[:, None]
        overtones = spectra.band_places(multiples * spectra.band_centres()).round().clamp(0, BANDS - 1).long()
        self.register_buffer("overtones", overtones, persistent=False)
        self.register_buffer("heights", torch.linspace(-1, 1, BANDS), persistent=False)
        channels, bands = LONG_ROWS + SHORT_ROWS + len(overtones) + 1, BANDS
        self.shapes = {"samples": (spectra.OVERLAP // BLOCK, BLOCK), "levels": (LEVEL_FRAMES,)}
        self.layers = nn.ModuleList()
        for number, (outputs, stride) in enumerate(LAYERS):
            self.shapes[f"maps{number}"] = (channels, 2, bands)
            self.layers.append(CausalConvolution(channels, outputs, stride))
            channels, bands = outputs, bands // stride
        self.recurrent, self.pooled = recurrent, pooled
        self.gather = nn.Linear(channels * (2 if pooled else bands), WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.memory = Memory(WIDTH, WIDTH, batch_first=True) if recurrent else nn.Linear(4 * WIDTH, WIDTH)
        self.shapes["memory"] = (WIDTH,) if recurrent else (WIDTH, 24)
        self.dropout = nn.Dropout(0.15)
        self.head = nn.Linear(WIDTH, len(INSTRUMENT_LABELS))

    def new_state(self, streams: int) -> dict[str, Tensor]:
        return {name: self.heights.new_zeros(streams, *shape) for name, shape in self.shapes.items()}

    def _picture(self, frames: Tensor, samples: Tensor, levels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Level-free spectra, with each band's harmonics and height beside it: (streams, channels, frames, bands)."""
        blocks, samples = with_past(samples, frames.reshape(frames.shape[0], -1, BLOCK))
        starts = torch.arange(0, frames.shape[1] * (FRAME // BLOCK), FRAME // BLOCK, device=frames.device)[:, None]
        relative, levels = level_control(torch.cat([self.long(blocks, starts), self.short(blocks, starts)], 2), levels)
        scaled = relative.clamp(min=-RANGE) * 0.5 + RANGE / 4
        overtones = scaled.index_select(2, self.overtones.flatten() + (LONG_ROWS - 1) * BANDS)
        picture = torch.cat([scaled, overtones, self.heights.expand(*frames.shape[:2], -1)], 2)
        return picture.unflatten(2, (-1, BANDS)).transpose(1, 2), samples, levels

    def forward(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        samples, levels, *pasts, memory = state
        with torch.autocast(frames.device.type, enabled=False):
            maps, samples, levels = self._picture(frames, samples, levels)
        spectrum = maps[:, LONG_ROWS - 1]
        for number, layer in enumerate(self.layers):
            maps, pasts[number] = layer(maps, pasts[number])
        if self.pooled:
            maps = torch.stack([maps.mean(-1), maps.amax(-1)], -1)
        timbre = self.norm(self.gather(self.dropout(maps.transpose(1, 2).flatten(2)))).relu().float()
        with torch.autocast(frames.device.type, enabled=False):
            if self.recurrent:
                context, memory = self.memory.step(timbre, memory)
            else:
                whole, memory = with_past(memory, timbre.transpose(1, 2), 2)
                pools = [F.avg_pool1d(whole[..., 25 - n :], n, 1) for n in (1, 4, 10, 25)]
                context = self.memory(torch.cat(pools, 1).transpose(1, 2)).relu()
            logits = self.head(self.dropout(context))
        return logits, torch.cat([timbre, context, spectrum], -1), samples, levels, *pasts, memory
