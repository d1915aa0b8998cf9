"""The optimiser of every network: AdamW, and Muon for the weights that are given to it."""

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
# Jordan and others' quintic, which drives each singular value towards 1.
QUINTIC, ROUNDS = (3.4445, -4.775, 2.0315), 4
ADAMS_SIZE = 0.2  # the RMS of a typical step of AdamW, so that both take one learning rate


def has_bfloat16(device: torch.device) -> bool:
    """Imitated, it is many times slower than float32."""
    return device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def orthogonalise(matrix: Tensor) -> Tensor:
    """Roughly the nearest matrix whose singular values are all 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(torch.bfloat16 if has_bfloat16(matrix.device) else torch.float)
    first, third, fifth = QUINTIC
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix


class Muon(torch.optim.Optimizer):
    """Steps evenly in all of a matrix's directions. torch's own takes no convolutions, and insists on bfloat16."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if not self.state[weight]:
                    self.state[weight]["mean"] = torch.zeros_like(weight)
                mean = self.state[weight]["mean"].lerp_(weight.grad, 1 - MOMENTUM)
                step = orthogonalise(weight.grad.lerp(mean, MOMENTUM).flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(step.reshape(weight.shape), alpha=group["lr"] * ADAMS_SIZE * max(step.shape) ** 0.5)


class Optimiser:
    def __init__(self, rates: dict[nn.Module, float], weight_decay: float, orthogonal: Collection[Tensor]) -> None:
        self._parts = list(rates)
        chosen = set(orthogonal)
        groups: dict[bool, list[dict[str, Any]]] = {False: [], True: []}
        for part, rate in rates.items():
            for weight in (weight for weight in part.parameters() if weight.requires_grad):
                decay = weight_decay * (weight.ndim > 1)
                groups[weight in chosen].append({"params": [weight], "peak": rate, "weight_decay": decay})
        adam = torch.optim.AdamW(groups[False], betas=(0.9, 0.98), fused=True)
        self._optimisers = [adam, Muon(groups[True], {})] if chosen else [adam]

    def step(self, loss: Tensor, scale: float) -> None:
        """Lower the loss, at `scale` times the peak rates."""
        loss.backward()
        for part in self._parts:
            nn.utils.clip_grad_norm_(part.parameters(), 1.0)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * scale
            optimiser.step()
            optimiser.zero_grad()

    def state(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._optimisers]

    def restore(self, states: list[dict[str, Any]]) -> None:
        for optimiser, state in zip(self._optimisers, states, strict=True):
            optimiser.load_state_dict(state)
