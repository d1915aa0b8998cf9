"""Whisper's encoder with a phoneme head: two-sided for files, or looking only back for streams."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from timbrel.features.waveform import Waveform
from timbrel.labels import PHONE_LABELS
from timbrel_training.neural.spectrum import LogMel, level_control, with_past

WINDOW = 500  # frames that a two-sided network reads at once, and the length of a training crop
LEVEL_ROWS = 250  # 10 ms rows over which the level is set
HEAD_WIDTH = 64


@dataclass(frozen=True)
class Shape:
    """The size of a Whisper encoder."""

    pretrained: str
    bands: int
    width: int
    layers: int
    stride: int = 1  # frames to a token


@dataclass(frozen=True)
class Reach:
    """What a streaming network hears besides the present."""

    lookahead: int = 2  # frames by which its answer trails its input; a token's first frame waits for the others too
    attended: int = 24  # earlier tokens that each layer attends to
    blended: int = 3  # earlier tokens that each layer's perceptron takes in directly


TINY = Shape("whisper-tiny", 80, 384, 4, stride=2)
BASE = Shape("whisper-base", 80, 512, 6)
REACH = Reach()


class Stem(nn.Module):
    """Samples to one vector for each token, centred on the frame before the token's first.

    Whisper's two convolutions are written as matrix products, which onnxruntime runs faster on single frames.
    """

    def __init__(self, shape: Shape) -> None:
        from transformers.audio_utils import mel_filter_bank

        super().__init__()
        filters = mel_filter_bank(201, shape.bands, 0, 8000, Waveform.sample_rate, "slaney", "slaney")
        self.shape = shape
        self.spectrum = LogMel(torch.from_numpy(filters.T))
        self.first = nn.Linear(3 * shape.bands, shape.width)
        self.second = nn.Linear((2 * shape.stride + 1) * shape.width, shape.width)

    def new_state(self, like: Tensor) -> dict[str, Tensor]:
        return {
            "samples": like.new_zeros(like.shape[0], self.spectrum.overlap),
            "levels": like.new_zeros(like.shape[0], LEVEL_ROWS),
            "bands": like.new_zeros(like.shape[0], 2, self.shape.bands),
            "stem": like.new_zeros(like.shape[0], 1, self.shape.width),
        }

    def forward(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, list[Tensor]]:
        bands, samples = self.spectrum(frames, state[0])
        bands, levels = level_control(bands, state[1])
        bands = bands.clamp(min=-8) / 4 + 1.3  # the range that Whisper was trained on
        if self.training:
            bands = _blank_patches(bands)
        bands, past_bands = with_past(state[2], bands)
        hidden = F.gelu(self.first(torch.cat([bands[:, :-2], bands[:, 1:-1], bands[:, 2:]], -1)))
        hidden, past_hidden = with_past(state[3], hidden)
        rows = 2 * self.shape.stride
        tokens = hidden[:, 1:].reshape(hidden.shape[0], -1, rows * self.shape.width)
        hidden = F.gelu(self.second(torch.cat([hidden[:, :-1:rows], tokens], -1)))
        return hidden, [samples, levels, past_bands, past_hidden]


def _blank_patches(bands: Tensor) -> Tensor:
    """Hide a few stretches of time and of frequency, so that no one cue is relied on."""
    fill = bands.mean((1, 2), keepdim=True)
    for axis, count, widest in ((1, bands.shape[1] // 200, 10), (2, 1, bands.shape[2] // 8)):
        places = torch.arange(bands.shape[axis], device=bands.device)
        starts, widths = torch.rand(2, len(bands), count, 1, device=bands.device)
        distance = places - starts * len(places)
        hidden = ((distance >= 0) & (distance < widths * widest)).any(1)
        bands = torch.where(hidden.unsqueeze(3 - axis), fill, bands)
    return bands


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.attention_norm = nn.LayerNorm(width)
        self.attention_in = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp_in = nn.Linear(width, 4 * width)
        self.mlp_out = nn.Linear(4 * width, width)

    def project(self, hidden: Tensor) -> tuple[Tensor, ...]:
        """Queries, keys and values, each (streams, heads, frames, HEAD_WIDTH)."""
        return (
            self.attention_in(self.attention_norm(hidden)).unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2).chunk(3, 1)
        )

    def gather(self, attended: Tensor) -> Tensor:
        return self.attention_out(attended.transpose(1, 2).flatten(2))

    def perceive(self, normed: Tensor) -> Tensor:
        return self.mlp_out(F.gelu(self.mlp_in(normed)))


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    # On a CPU torch's own attention learns at half this speed, and its export adds a dozen nodes for unused masks.
    scores = (queries * HEAD_WIDTH**-0.5) @ keys.transpose(-1, -2)
    return (scores if bias is None else scores + bias).softmax(-1) @ values


def _attend_back(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """Each token attends to itself and those before it. `bias` is (heads, distance)."""
    count, reach = queries.shape[2], bias.shape[1] - 1
    tokens, span = torch.arange(count, device=bias.device)[:, None], torch.arange(reach + 1, device=bias.device)
    if torch.onnx.is_in_onnx_export():
        # With a window of its own, a token's sums run in one order whatever the chunk, and so round the same way.
        keys, values = (
            torch.onnx.ops.symbolic(
                "::Gather",
                (part, tokens + span),
                {"axis": 2},
                dtype=part.dtype,
                shape=(*queries.shape[:3], len(span), HEAD_WIDTH),
            )
            for part in (keys, values)
        )
        return _attend(queries[:, :, :, None], keys, values, bias.flip(-1)[:, None, None]).squeeze(3)
    # Blocks of tokens, each with the keys that it can reach, cost a fraction of the whole masked square.
    padding = (0, 0, 0, -count % reach)
    queries = F.pad(queries, padding).unflatten(2, (-1, reach))
    keys, values = (F.pad(part, padding).unflatten(2, (-1, reach)) for part in (keys, values))
    keys, values = (torch.cat([part[:, :, :-1], part[:, :, 1:]], 3) for part in (keys, values))
    distance = span[:-1, None] + reach - torch.arange(2 * reach, device=bias.device)
    mask = F.pad(bias, (1, 1), value=-1e4)[:, (distance + 1).clamp(0, reach + 2)]
    return _attend(queries, keys, values, mask[:, None]).flatten(2, 3)[:, :, :count]


def _blend(tokens: Tensor, weights: Tensor) -> Tensor:
    """Add to each token those before it, with a weight for each distance and channel."""
    reach = weights.shape[1]
    blended = tokens[:, reach:]
    for distance, weight in enumerate(weights.chunk(reach, 1), 1):
        blended = blended + tokens[:, reach - distance : -distance] * weight
    return blended


class PhonemeNetwork(nn.Module):
    """What both kinds share. `logits` takes `waveform` frames, and its row t describes frame t - `lookahead`."""

    lookahead: int
    priors: Tensor

    def __init__(self, shape: Shape, positions: int) -> None:
        super().__init__()
        self.shape = shape
        self.stem = Stem(shape)
        self.positions = nn.Parameter(torch.zeros(positions, shape.width))
        self.blocks: Any = nn.ModuleList(Block(shape.width) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)
        self.head = nn.Linear(shape.width, shape.stride * len(PHONE_LABELS))
        self.register_buffer("priors", torch.full((len(PHONE_LABELS),), 1 / len(PHONE_LABELS)))

    def new_state(self, like: Tensor) -> dict[str, Tensor]:
        return {}

    def logits(self, frames: Tensor) -> Tensor:
        raise NotImplementedError

    def load_whisper(self, home: str) -> None:
        """Start from the pretrained encoder; `home` is a Hugging Face account or a folder."""
        from safetensors.torch import load_file
        from transformers.utils import cached_file

        stored = load_file(str(cached_file(f"{home}/{self.shape.pretrained}", "model.safetensors")))
        theirs = {name.removeprefix("model.encoder."): value for name, value in stored.items()}
        table = theirs["embed_positions.weight"][:WINDOW].float()
        ours = {"positions": table if len(self.positions) == WINDOW else table.mean(0, keepdim=True)}
        names = {"stem.first": "conv1", "stem.second": "conv2", "norm": "layer_norm"}
        for layer in range(self.shape.layers):
            mine, source = f"blocks.{layer}", f"layers.{layer}"
            names |= {
                f"{mine}.attention_norm": f"{source}.self_attn_layer_norm",
                f"{mine}.attention_out": f"{source}.self_attn.out_proj",
                f"{mine}.mlp_norm": f"{source}.final_layer_norm",
                f"{mine}.mlp_in": f"{source}.fc1",
                f"{mine}.mlp_out": f"{source}.fc2",
            }
            theirs[f"{source}.self_attn.k_proj.bias"] = torch.zeros(self.shape.width)
            for kind in ("weight", "bias"):
                parts = [theirs[f"{source}.self_attn.{part}_proj.{kind}"].float() for part in "qkv"]
                ours[f"{mine}.attention_in.{kind}"] = torch.cat(parts)
        for mine, source in names.items():
            weight = theirs[f"{source}.weight"]
            ours[f"{mine}.weight"] = weight.transpose(1, 2).flatten(1) if weight.ndim == 3 else weight
            ours[f"{mine}.bias"] = theirs[f"{source}.bias"]
        unheard = self.stem.second.in_features - 3 * self.shape.width
        ours["stem.second.weight"] = F.pad(ours["stem.second.weight"], (0, unheard))
        self.load_state_dict(self.state_dict() | ours)


class TwoSidedNetwork(PhonemeNetwork):
    """Reads up to `WINDOW` frames at once, and keeps no state."""

    lookahead = 0

    def __init__(self, shape: Shape = BASE) -> None:
        super().__init__(shape, WINDOW)

    def logits(self, frames: Tensor) -> Tensor:
        hidden, _ = self.stem(F.pad(frames, (0, 0, 0, 1)), *self.stem.new_state(frames).values())
        hidden = hidden[:, 1:] + F.embedding(torch.arange(frames.shape[1], device=frames.device), self.positions)
        for block in self.blocks:
            hidden = hidden + block.gather(_attend(*block.project(hidden)))
            hidden = hidden + block.perceive(block.mlp_norm(hidden))
        return self.head(self.norm(hidden)).float()

    def forward(self, frames: Tensor) -> Tensor:
        return self.logits(frames).softmax(-1)


class StreamingNetwork(PhonemeNetwork):
    """Runs for ever: a learned bias by distance stands in for Whisper's positions, and keys and values are state."""

    def __init__(self, shape: Shape = TINY, reach: Reach = REACH) -> None:
        super().__init__(shape, 1)
        self.reach, self.lookahead = reach, reach.lookahead
        slopes = torch.logspace(-0.3, -1.8, shape.width // HEAD_WIDTH).repeat(shape.layers)
        self.distance_bias = nn.Parameter(-slopes[:, None] * torch.arange(reach.attended + 1))
        # Attention without positions learns the order of the last few sounds only slowly.
        self.distance_weights = nn.Parameter(torch.zeros(shape.layers, reach.blended, shape.width))

    def new_state(self, like: Tensor) -> dict[str, Tensor]:
        cache = (len(like), self.shape.width // HEAD_WIDTH, self.reach.attended, HEAD_WIDTH)
        sizes = {"keys": cache, "values": cache, "recent": (len(like), self.reach.blended, self.shape.width)}
        return self.stem.new_state(like) | {
            f"{name}_{layer}": like.new_zeros(size)
            for layer in range(self.shape.layers)
            for name, size in sizes.items()
        }

    def step(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, list[Tensor]]:
        hidden, kept = self.stem(frames, *state[:4])
        hidden = hidden + self.positions
        # Indexing these instead would leave only nameless pieces in the exported file, and fine-tuning reads them back.
        biases, blends = (weights.chunk(self.shape.layers) for weights in (self.distance_bias, self.distance_weights))
        for layer, (block, bias, blend) in enumerate(zip(self.blocks, biases, blends, strict=True)):
            past_keys, past_values, recent = state[4 + 3 * layer :][:3]
            queries, keys, values = block.project(hidden)
            keys, past_keys = with_past(past_keys, keys, 2)
            values, past_values = with_past(past_values, values, 2)
            hidden = hidden + block.gather(_attend_back(queries, keys, values, bias))
            normed, recent = with_past(recent, block.mlp_norm(hidden))
            hidden = hidden + block.perceive(_blend(normed, blend))
            kept += [past_keys, past_values, recent]
        return self.head(self.norm(hidden)).float().reshape(hidden.shape[0], -1, len(PHONE_LABELS)), kept

    def logits(self, frames: Tensor) -> Tensor:
        return self.step(frames, *self.new_state(frames).values())[0]

    def forward(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        logits, kept = self.step(frames, *state)
        return logits.softmax(-1), *kept
