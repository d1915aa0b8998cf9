"""The training loop of every network: a budget, mixed precision, and a checkpoint to resume from."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from timbrel.files import atomic_output

log = logging.getLogger(__name__)

WARM_UP = 0.05
CHECKPOINT_SECONDS = 300
REPORT_SECONDS = 15


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever limit comes first. Only a budget of steps is repeatable."""

    steps: float = math.inf
    seconds: float = math.inf

    def spent(self, steps: int, seconds: float) -> float:
        return max(steps / self.steps, seconds / self.seconds)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def half_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Imitated, it is many times slower than float32."""
    native = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def fit(
    network: nn.Module,
    next_loss: Callable[[], Tensor],
    budget: Budget,
    *,
    learning_rate: float | dict[nn.Module, float],
    checkpoint: Path,
    weight_decay: float = 0.05,
) -> None:
    """Train by AdamW with a cosine schedule, going on from `checkpoint` if it exists.

    `next_loss` makes a batch and scores it, running the network under `half_precision`.
    `learning_rate` may give each part of the network its own. A finished checkpoint holds the weights alone.
    """
    rates = learning_rate if isinstance(learning_rate, dict) else {network: learning_rate}
    optimiser = torch.optim.AdamW(_parameter_groups(rates, weight_decay), betas=(0.9, 0.98), fused=True)
    steps, seconds = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        if "optimiser" not in saved:
            network.eval()
            return
        optimiser.load_state_dict(saved["optimiser"])
        steps, seconds = saved["steps"], saved["seconds"]

    network.train()
    began = time.monotonic() - seconds
    reported = stored = seconds
    losses = []
    while (spent := budget.spent(steps, seconds)) < 1:
        scale = min(1, (spent + 1e-3) / WARM_UP) * (1 + math.cos(math.pi * spent)) / 2
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * scale
        loss = next_loss()
        optimiser.zero_grad()
        loss.backward()
        for part in rates:
            nn.utils.clip_grad_norm_(part.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.detach())
        steps, seconds = steps + 1, time.monotonic() - began
        if seconds - reported >= REPORT_SECONDS:
            log.info("%s: %3.0f%%, step %d, loss %.3f", checkpoint.stem, 100 * spent, steps, torch.stack(losses).mean())
            reported, losses = seconds, []
        if seconds - stored >= CHECKPOINT_SECONDS:
            _save(checkpoint, network, optimiser=optimiser.state_dict(), steps=steps, seconds=seconds)
            stored = seconds
    network.eval()
    _save(checkpoint, network, steps=steps, seconds=seconds)


def _parameter_groups(rates: dict[nn.Module, float], weight_decay: float) -> list[dict[str, Any]]:
    groups = []
    for part, rate in rates.items():
        trained = [parameter for parameter in part.parameters() if parameter.requires_grad]
        groups.append({"params": [p for p in trained if p.ndim > 1], "peak": rate, "weight_decay": weight_decay})
        groups.append({"params": [p for p in trained if p.ndim <= 1], "peak": rate, "weight_decay": 0.0})
    return groups


def _save(checkpoint: Path, network: nn.Module, **progress: object) -> None:
    with atomic_output(checkpoint) as scratch, scratch.open("wb") as file:
        torch.save({"network": network.state_dict(), **progress}, file)
