"""Retrain the network that finds the sung pitch for UltraStar's notes.

Unaccompanied singing, whose pitch YIN can read, is mixed with instrumental music.

python -m timbrel_training.melody DATA
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import soxr
import torch
from torch import Tensor, nn

from timbrel.arrays import Floats, Ints
from timbrel.audio.file import read_audio
from timbrel.features.pitch import yin
from timbrel.karaoke import melody
from timbrel.karaoke.melody import BINS_PER_SEMITONE, DILATIONS, HOP, MARGIN, PITCHES, SAMPLE_RATE
from timbrel_training.corpora.index import in_split, read_index
from timbrel_training.corpora.singing import read_singing

FRAMES, BATCH, WIDTH = 32, 8, 16
NO_VOICE, UNSURE = len(PITCHES), -100


class MelodyNetwork(nn.Module):
    """The twin of `melody.pitch_odds`, which runs its weights without torch."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.first, self.last = nn.Conv2d(features, WIDTH, 1), nn.Conv2d(WIDTH, 1, 1)
        self.middle = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=(0, 1), dilation=(d, 1)) for d in DILATIONS)

    def forward(self, features: Tensor) -> Tensor:
        """From (batch, frames, n, pitches) to the logits of each pitch and of no voice."""
        hidden = self.first(features.transpose(1, 2).contiguous(memory_format=torch.channels_last)).relu()
        for layer, reach in zip(self.middle, DILATIONS, strict=True):
            hidden = hidden[:, :, reach:-reach] + layer(hidden).relu()
        return nn.functional.pad(self.last(hidden)[:, 0], (0, 1))

    def weights(self) -> dict[str, Floats]:
        layers = {"in": self.first, "out": self.last} | {f"conv{i}": layer for i, layer in enumerate(self.middle)}
        tensors = {}
        for name, layer in layers.items():
            kernel, bias = layer.get_parameter("weight"), layer.get_parameter("bias")
            tensors[name], tensors[f"{name}_bias"] = kernel.permute(2, 0, 3, 1).flatten(2).squeeze(0), bias[:, None]
        return {name: np.ascontiguousarray(tensor.detach().numpy()) for name, tensor in tensors.items()}


def make_example(voices: Sequence[Floats], bands: Sequence[Floats], rng: np.random.Generator) -> tuple[Floats, Ints]:
    """A mix's features, and each frame's place in PITCHES."""
    count = FRAMES + 2 * MARGIN

    def crop(sounds: Sequence[Floats], lowest: float, highest: float) -> Floats:
        sound, speed = sounds[int(rng.integers(len(sounds)))], 2 ** (rng.uniform(lowest, highest) / 12)
        length = round((count + 4) * HOP * speed)
        start = rng.integers(len(sound) - length)
        samples = soxr.resample(sound[start : start + length], speed, 1, "LQ")
        samples[1:] -= rng.uniform(-0.5, 0.9) * samples[:-1]
        return samples

    while True:
        voice = crop(voices, -4, 7)
        clean = melody.frames_of(voice, MARGIN + 2, FRAMES)
        hertz, aperiodicity = yin(clean, SAMPLE_RATE, low=65, high=1200, threshold=0.15)
        loudness = clean.std(axis=1)
        is_voiced = (aperiodicity < 0.2) & (loudness > 0.1 * loudness.max())
        if is_voiced.mean() > 0.4:
            break
    places = np.round((69 + 12 * np.log2(hertz / 440) - PITCHES[0]) * BINS_PER_SEMITONE).astype(int)
    is_silent = (aperiodicity > 0.5) | (loudness < 0.03 * loudness.max())
    targets = np.where(is_voiced & (places >= 0) & (places < NO_VOICE), places, np.where(is_silent, NO_VOICE, UNSURE))

    voice /= voice.std()
    delay = rng.integers(200, 3000)
    voice[delay:] += rng.uniform(0, 0.4) * voice[:-delay]
    band = crop(bands, -2, 2)
    band_level = 10 ** ((rng.uniform(-4, 8) if rng.random() < 0.9 else rng.uniform(-60, -10)) / 20)
    mix = sum(melody.frames_of(part, 2, count) for part in (voice, band * (band_level / (band.std() + 1e-6))))
    return melody.harmonic_features(np.asarray(mix, np.float32)), targets


def train(voices: Sequence[Floats], bands: Sequence[Floats], steps: int) -> MelodyNetwork:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    network = MelodyNetwork(make_example(voices, bands, rng)[0].shape[1])
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, steps, pct_start=0.1)
    for _ in range(steps):
        examples = [make_example(voices, bands, rng) for _ in range(BATCH)]
        features, targets = (torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True))
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(features).flatten(0, 1), targets.flatten(), ignore_index=UNSURE).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return network


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--steps", default=2500, show_default=True)
def command(data: Path, steps: int) -> None:
    folder, clips = read_index(data / "clips")
    sung = [take.path for take in in_split(read_singing(data / "singing"), "train")]
    played = [folder / row["path"] for row in clips or () if (row["vocals"], row["split"]) == ("none", "train")]
    voices, bands = (
        [sound for path in paths if len(sound := read_audio(path, SAMPLE_RATE)) > 3 * SAMPLE_RATE]
        for paths in (sung, played)
    )
    np.savez(melody.WEIGHTS_PATH, allow_pickle=False, **train(voices, bands, steps).weights())


if __name__ == "__main__":
    command()
