"""Training phoneme networks on a studio's batches."""

from pathlib import Path

import torch
from torch import Tensor, nn

from timbrel_training.neural.loop import Budget, fit, half_precision
from timbrel_training.neural.phonemes.network import PhonemeNetwork
from timbrel_training.neural.phonemes.studio import Studio

DISTILLED_SHARE = 0.5
HEAD_SPEED_UP = 10  # the head starts from nothing


def teach(
    rates: dict[PhonemeNetwork, float], studio: Studio, budget: Budget, *, batch_size: int, checkpoint: Path
) -> None:
    """Train networks side by side, each at its own rate. Each after the first also learns from the one before it."""
    networks = list(rates)

    def next_loss() -> Tensor:
        frames, targets = studio.batch(batch_size)
        frequencies = targets.sum((0, 1)) / targets.sum().clamp(min=1)
        losses = []
        lesson = targets
        for network in networks:
            network.priors.lerp_(frequencies, 0.01)
            with half_precision(frames.device):
                logits = network.logits(frames)[:, network.lookahead :]
            losses.append(-(lesson[:, : logits.shape[1]] * logits.log_softmax(-1)).sum(-1).mean())
            if not network.lookahead:
                lesson = targets.lerp(logits.detach().softmax(-1), DISTILLED_SHARE)
        return torch.stack(losses).mean()

    parts: dict[nn.Module, float] = {}
    for network, rate in rates.items():
        body = [
            parameter for name, parameter in network.named_parameters() if not name.startswith(("head", "distance"))
        ]
        fresh = [parameter for name, parameter in network.named_parameters() if name.startswith(("head", "distance"))]
        parts |= {nn.ParameterList(body): rate, nn.ParameterList(fresh): rate * HEAD_SPEED_UP}
    fit(nn.ModuleList(networks), next_loss, budget, learning_rate=parts, checkpoint=checkpoint)
