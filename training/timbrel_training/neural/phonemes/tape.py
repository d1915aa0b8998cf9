"""Labelled voices joined end to end on the training device, to be cut anywhere."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from timbrel.features.waveform import Waveform
from timbrel.labels import PHONE_LABELS
from timbrel_training.neural import effects
from timbrel_training.neural.bank import SAMPLE_RATE, Bank
from timbrel_training.neural.phonemes import vocoder
from timbrel_training.neural.phonemes.material import Labelled
from timbrel_training.neural.phonemes.vocoder import HOP


class Tape:
    def __init__(self, sounds: Sequence[Tensor], targets: Tensor, device: torch.device) -> None:
        """Each sound has `HOP` samples for each of its rows in `targets`."""
        self._bank = Bank([torch.cat([sound / effects.rms(sound) for sound in sounds]).to(device)], device)
        self._targets = targets.to(device)

    @classmethod
    def of(cls, takes: Sequence[Labelled], device: torch.device) -> Tape:
        sounds = [torch.from_numpy(take.audio[: len(take.targets) * HOP]).to(device) for take in takes]
        return cls(sounds, torch.from_numpy(np.concatenate([take.targets for take in takes])).half(), device)

    def cut(self, count: int, frames: int, semitones: tuple[float, float]) -> tuple[Tensor, Tensor]:
        """Waveforms (count, frames * 320) at a random speed, and the targets of their frames."""
        device = self._targets.device
        index = torch.zeros(count, dtype=torch.long, device=device)
        speed = 2 ** (effects.uniform(index, *semitones).double() / 12)
        start = torch.rand_like(speed) * len(self._targets) * HOP
        positions = start + speed * torch.arange(frames * Waveform.window, device=device)
        rows = (positions[:, Waveform.window // 2 :: Waveform.window] / HOP).long() % len(self._targets)
        return self._bank.read(index, positions, loop=True), self._targets[rows].float()

    def sung(self, hours: float, rng: np.random.Generator) -> Tape:
        """A new tape of this one's speech, sung by the vocoder."""
        spoken = self._targets.argmax(-1).cpu().numpy()
        power = self._bank.samples.view(-1, HOP).float().square().mean(-1).cpu().numpy()
        count = max(1, round(hours * 3600 * SAMPLE_RATE / HOP / vocoder.ROWS))
        sounds, labels = [], []
        for row in rng.integers(len(spoken) - vocoder.ROWS, size=count):
            rows = slice(row, row + vocoder.ROWS)
            speech = self._bank.samples.view(-1, HOP)[rows].flatten().float()
            sound, sung = vocoder.sing(speech, spoken[rows], power[rows], rng)
            sounds.append(sound)
            labels.append(sung)
        device = self._targets.device
        one_hot = torch.eye(len(PHONE_LABELS), dtype=torch.half, device=device)
        return Tape(sounds, one_hot[torch.from_numpy(np.concatenate(labels)).to(device)], device)
