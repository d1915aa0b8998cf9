"""Train the network on scenes."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from timbrel_training.neural.instruments.material import Sound
from timbrel_training.neural.instruments.network import InstrumentNetwork
from timbrel_training.neural.instruments.repertoire import Repertoire
from timbrel_training.neural.instruments.scenes import Scenes
from timbrel_training.neural.loop import Budget, fit, half_precision

LEARNING_RATE = 2.5e-3
SMOOTHING = 0.05


def make_scenes(
    sounds: Sequence[Sound], device: torch.device, *, pieces: int, seed: int, strength: float = 1.0
) -> Scenes:
    torch.manual_seed(seed)
    rooms = [sound.samples for sound in sounds if sound.form == "room"]
    return Scenes(Repertoire(sounds, pieces, device, random.Random(seed)), rooms, strength=strength)


def scene_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Each label is a question of its own; where one sounds alone, it must also beat the others."""
    each = F.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(-1)
    choice = F.cross_entropy(logits.flatten(0, 1), targets.flatten(0, 1), reduction="none", label_smoothing=SMOOTHING)
    return 0.5 * (each.flatten() + choice * (targets.sum(-1) == 1).flatten()).mean()


def train(network: InstrumentNetwork, scenes: Scenes, budget: Budget, checkpoint: Path, *, rows: int) -> None:
    network.to(scenes.device)
    state = list(network.new_state(rows).values())

    def next_loss() -> Tensor:
        frames, targets = scenes.batch(rows)
        with half_precision(scenes.device):
            logits, _, *after = network(frames, *state)
        # Half of the rows go on from the scene before, so that the memory learns to live in an endless stream.
        kept = torch.rand(rows, device=scenes.device) < 0.5
        state[-1] = after[-1].detach() * kept.view(-1, *[1] * (after[-1].ndim - 1))
        return scene_loss(logits, targets)

    fit(network, next_loss, budget, learning_rate=LEARNING_RATE, checkpoint=checkpoint)
