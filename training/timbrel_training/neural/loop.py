"""The training loop of every network: a budget, mixed precision, and a checkpoint to resume from."""

import logging
import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from timbrel.files import atomic_output
from timbrel_training.neural.optimiser import Optimiser, has_bfloat16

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
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def fit(
    network: nn.Module,
    next_loss: Callable[[], Tensor],
    budget: Budget,
    *,
    learning_rate: float | dict[nn.Module, float],
    checkpoint: Path,
    weight_decay: float = 0.05,
    orthogonal: Collection[Tensor] = (),
) -> None:
    """Train on a cosine schedule, going on from `checkpoint` if it exists. The `orthogonal` weights learn by Muon.

    `next_loss` makes a batch and scores it, running the network under `half_precision`.
    `learning_rate` may give each part of the network its own. A finished checkpoint holds the weights alone.
    """
    rates = learning_rate if isinstance(learning_rate, dict) else {network: learning_rate}
    optimiser = Optimiser(rates, weight_decay, orthogonal)
    steps, seconds = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        if "optimiser" not in saved:
            network.eval()
            return
        optimiser.restore(saved["optimiser"])
        steps, seconds = saved["steps"], saved["seconds"]
        torch.manual_seed(steps)  # the caller's seed would draw the first batches again

    network.train()
    began = time.monotonic() - seconds
    reported = stored = seconds
    losses = []
    while (spent := budget.spent(steps, seconds)) < 1:
        loss = next_loss()
        optimiser.step(loss, min(1, (spent + 1e-3) / WARM_UP) * (1 + math.cos(math.pi * spent)) / 2)
        losses.append(loss.detach())
        steps, seconds = steps + 1, time.monotonic() - began
        if seconds - reported >= REPORT_SECONDS:
            log.info("%s: %3.0f%%, step %d, loss %.3f", checkpoint.stem, 100 * spent, steps, torch.stack(losses).mean())
            reported, losses = seconds, []
        if seconds - stored >= CHECKPOINT_SECONDS:
            _save(checkpoint, network, optimiser=optimiser.state(), steps=steps, seconds=seconds)
            stored = seconds
    network.eval()
    _save(checkpoint, network, steps=steps, seconds=seconds)


def _save(checkpoint: Path, network: nn.Module, **progress: object) -> None:
    with atomic_output(checkpoint) as scratch, scratch.open("wb") as file:
        torch.save({"network": network.state_dict(), **progress}, file)
