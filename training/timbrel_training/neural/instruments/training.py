"""Train the network on scenes."""

import random
from collections import deque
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
from timbrel_training.neural.optimiser import has_bfloat16

LEARNING_RATE = 4e-3
SMOOTHING = 0.05
REMEMBERED_SCENES = 12000  # 1.9 GB


def make_scenes(sounds: Sequence[Sound], device: torch.device, *, pieces: int, seed: int) -> Scenes:
    torch.manual_seed(seed)
    rooms = [sound.samples for sound in sounds if sound.form == "room"]
    return Scenes(Repertoire(sounds, pieces, device, random.Random(seed)), rooms)


def scene_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Each label is a question of its own; where one sounds alone, it must also beat the others."""
    each = F.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(-1)
    choice = F.cross_entropy(logits.flatten(0, 1), targets.flatten(0, 1), reduction="none", label_smoothing=SMOOTHING)
    return 0.5 * (each.flatten() + choice * (targets.sum(-1) == 1).flatten()).mean()


class Replay:
    """The latest scenes' spectra. A CPU makes scenes more slowly than it learns, so it hears each `uses` times."""

    def __init__(self, network: InstrumentNetwork, scenes: Scenes, rows: int, uses: int) -> None:
        self.network, self.scenes, self.rows, self.uses = network, scenes, rows, uses
        self.kept: deque[tuple[Tensor, Tensor]] = deque(maxlen=REMEMBERED_SCENES)
        self.batches = 0
        self.kind = torch.bfloat16 if has_bfloat16(scenes.device) else torch.float32

    def batch(self) -> tuple[Tensor, Tensor]:
        if self.uses == 1:
            return self._fresh()
        if self.batches % self.uses == 0 or len(self.kept) < REMEMBERED_SCENES // 10:
            heard, targets = self._fresh()
            self.kept.extend(zip(heard.bfloat16(), targets, strict=True))
        self.batches += 1
        picked = [self.kept[place] for place in torch.randint(len(self.kept), (self.rows,)).tolist()]
        return torch.stack([heard for heard, _ in picked]).to(self.kind), torch.stack(
            [targets for _, targets in picked]
        )

    def _fresh(self) -> tuple[Tensor, Tensor]:
        frames, targets = self.scenes.batch(self.rows)
        state = self.network.new_state(self.rows)
        return self.network.hear(frames, state["samples"], state["levels"])[0], targets


def train(
    network: InstrumentNetwork, scenes: Scenes, budget: Budget, checkpoint: Path, *, rows: int, uses: int = 1
) -> None:
    network.to(scenes.device)
    replay = Replay(network, scenes, rows, uses)
    _, _, *state = network.new_state(rows).values()

    def next_loss() -> Tensor:
        heard, targets = replay.batch()
        with half_precision(scenes.device):
            logits, _, *after = network.judge(heard, *state)
        # Half of the rows go on from the scene before, so that the memory learns to live in an endless stream.
        kept = torch.rand(rows, device=scenes.device) < 0.5
        state[-1] = after[-1].detach() * kept[:, None, None]
        return scene_loss(logits, targets)

    inner = [weight for weight in network.parameters() if weight.ndim > 1 and weight is not network.head.weight]
    fit(network, next_loss, budget, learning_rate=LEARNING_RATE, checkpoint=checkpoint, orthogonal=inner)
