"""Linear layers in whole numbers: a quarter of the size, and several times the speed."""

import copy

import torch
from torch import Tensor, nn

# onnxruntime's AVX2 kernel adds pairs of products in 16 bits, which only 7-bit weights cannot overflow.
LARGEST_CODE = 63
OUTLIERS = 1e-3  # the share of rows whose extremes may be clipped


class IntegerLinear(nn.Module):
    """For export only. Its input's scale is fixed, so a frame gives the same bits in any chunk or batch."""

    spread: Tensor
    codes: Tensor
    scales: Tensor

    def __init__(self, layer: nn.Linear, inputs: Tensor) -> None:
        """`inputs` (rows, features) are typical of what the layer gets."""
        super().__init__()
        # A few input channels dwarf the rest. Moving half of that range into the weights keeps both precise.
        peaks = inputs.abs().amax(0)
        balance = (layer.weight.abs().amax(0) / peaks.clamp(min=0.02 * peaks.max())).sqrt()
        low = (inputs * balance).amin(1).quantile(OUTLIERS).clamp(max=0)
        high = (inputs * balance).amax(1).quantile(1 - OUTLIERS)
        spread = balance * 255 / (high - low)
        weights = layer.weight / spread
        scales = weights.abs().amax(1) / LARGEST_CODE
        self.zero = round(float(-low * 255 / (high - low)))
        self.register_buffer("spread", spread)
        self.register_buffer("codes", (weights.T / scales).round().to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.bias = layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        node = torch.onnx.ops.symbolic
        one, zero = torch.tensor(1.0), torch.tensor(self.zero, dtype=torch.uint8)
        whole = node("::QuantizeLinear", (inputs * self.spread, one, zero), dtype=torch.uint8, shape=inputs.shape)
        return node(
            "com.microsoft::MatMulIntegerToFloat",
            (whole, self.codes, one, self.scales, zero, None, self.bias),
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.scales)),
            version=1,
        )


@torch.no_grad()
def rounded[Network: nn.Module](network: Network, *examples: Tensor) -> Network:
    """A copy on the CPU with `IntegerLinear` layers, whose scales suit a call on `examples`."""
    network = copy.deepcopy(network).cpu().eval()
    replacements: dict[nn.Module, IntegerLinear] = {}
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            layer.register_forward_pre_hook(
                lambda layer, inputs: replacements.update({layer: IntegerLinear(layer, inputs[0].flatten(0, -2))})
            )
    network(*(example.cpu() for example in examples))
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if layer in replacements:
                setattr(parent, name, replacements[layer])
    return network


def with_float_weights(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    """Add the `weight` that each `IntegerLinear` among these named tensors stands for."""
    layers = [name.removesuffix(".codes") for name in stored if name.endswith(".codes")]
    return stored | {
        f"{layer}.weight": (stored[f"{layer}.codes"] * stored[f"{layer}.scales"]).T * stored[f"{layer}.spread"]
        for layer in layers
    }
