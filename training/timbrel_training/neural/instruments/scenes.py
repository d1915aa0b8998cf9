"""Training batches: solos, changes of instrument and ensembles, through random rooms and microphones."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from timbrel.arrays import Floats
from timbrel.labels import INSTRUMENT_LABELS, NONE
from timbrel_training.neural import effects
from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.effects import sometimes, uniform
from timbrel_training.neural.instruments.repertoire import Repertoire
from timbrel_training.neural.instruments.spectra import FRAME

SECONDS = 4
PARTS = 3
SOLOS, ENSEMBLES = 0.26, 0.3  # shares of the scenes; in the others, three parts take turns
SHORT_TURNS = 0.65  # the share of turns that are single notes
# Frames for which a part still counts after it falls silent: when another has taken over, and otherwise.
HANDOVER_HOLD, HOLD = 2, 8


def _powers(audio: Tensor) -> Tensor:
    return audio.unflatten(-1, (-1, FRAME)).square().mean(-1)


def _since(active: Tensor) -> Tensor:
    """How many frames ago `active` was last true; very many if it never was."""
    clock = torch.arange(active.shape[-1], device=active.device)
    return clock - torch.where(active, clock, -1000).cummax(-1).values


def _resonate(audio: Tensor) -> Tensor:
    """Another body for the instrument: dense resonances, which reshape its harmonics note by note."""
    time = torch.arange(512, device=audio.device) / SAMPLE_RATE
    response = torch.randn(len(audio), 512, device=audio.device) * torch.exp(-time / uniform(audio, 0.001, 0.008))
    response = F.normalize(response, dim=-1) * uniform(audio, 0.1, 0.48)
    response[:, 0] = 1
    return effects.convolve(audio, response)


class Scenes:
    def __init__(self, repertoire: Repertoire, rooms: Sequence[Floats]) -> None:
        self.repertoire = repertoire
        self.device = repertoire.bank.device
        self.rooms = effects.Rooms(rooms, self.device)
        self.clock = torch.arange(SECONDS * SAMPLE_RATE, device=self.device, dtype=torch.float32)

    def batch(self, rows: int) -> tuple[Tensor, Tensor]:
        """Frames (rows, frames, FRAME), and which labels sound in each (rows, frames, labels)."""
        style = self._draw(rows, 1)
        together, turns = style < ENSEMBLES, style > SOLOS + ENSEMBLES
        parts, labels = self._parts(together, turns)
        wet = sometimes(0.7, partial(self.rooms, low_db=-15, high_db=22), parts.sum(1))
        wet = sometimes(0.15, effects.compress, sometimes(0.03, effects.echo, wet))
        noise = self._noise(wet)
        audio = sometimes(0.6, partial(effects.equalise, spread_db=2.0), wet + noise)
        audio = sometimes(0.04, effects.distort, sometimes(0.25, effects.band_limit, audio))
        audio = audio / (audio.abs().amax(1, keepdim=True) + 1e-6) * effects.gain(audio, -48, 0)
        audio = audio + uniform(audio, -0.1, 0.1) * (uniform(audio, 0, 1) < 0.05)  # a DC offset
        targets = self._targets(_powers(parts), _powers(wet), _powers(noise), labels, together)
        return audio.unflatten(1, (-1, FRAME)), targets

    def _draw(self, *shape: int) -> Tensor:
        return torch.rand(shape, device=self.device)

    def _spans(self, together: Tensor, turns: Tensor) -> tuple[Tensor, Tensor]:
        """When each part (rows, PARTS) starts and ends, in seconds."""
        shape = len(turns), PARTS
        lengths = 0.7 + 1.3 * self._draw(*shape)
        ends = lengths.cumsum(1)
        turn_starts = ends - lengths + (self._draw(*shape) - 0.3).relu() * 0.55 * lengths
        place = torch.arange(PARTS, device=self.device)
        playing = (place == 0) | (together & ((place == 1) | (self._draw(*shape) < 0.15)))
        entries = (self._draw(*shape) - 0.6).relu() * 4
        exits = torch.where(self._draw(*shape) < 0.15, 2 + 2 * self._draw(*shape), SECONDS + 1)
        starts = torch.where(turns, turn_starts, torch.where(playing, entries, SECONDS + 1))
        return starts, torch.where(turns, ends, exits)

    def _parts(self, together: Tensor, turns: Tensor) -> tuple[Tensor, Tensor]:
        """Dry audio (rows, PARTS, samples), and its labels (rows, PARTS)."""
        repertoire, bank, rows = self.repertoire, self.repertoire.bank, len(turns)
        count = rows * PARTS
        short = (turns & (self._draw(rows, PARTS) < SHORT_TURNS)).flatten()
        index = torch.where(
            short, bank.pick(count, repertoire.short_weights), bank.pick(count, repertoire.long_weights)
        )
        start, end = (times.reshape(count, 1) * SAMPLE_RATE for times in self._spans(together, turns))
        low, high = repertoire.shifts[index].T[..., None]
        speed = 2 ** ((low + (high - low) * self._draw(count, 2).mean(1, keepdim=True)) / 12)
        length = bank.lengths[index, None]
        slack = (length - (end.clamp(max=len(self.clock)) - start) * speed).relu()
        is_note = short[:, None] & (length < 2 * SAMPLE_RATE)
        offset = torch.where(is_note, 0, slack * self._draw(count, 1))
        gate = (torch.minimum(self.clock - start, end - self.clock) / uniform(start, 16, 160)).clamp(0, 1)
        audio = bank.read(index, (self.clock - start).double() * speed + offset) * gate
        labels = repertoire.labels[index]
        amplified = (labels == INSTRUMENT_LABELS.index("guitar"))[:, None] & (self._draw(count, 1) < 0.2)
        driven = torch.tanh(audio * effects.gain(audio, -6, 24))
        audio = torch.where(amplified, driven, audio)
        audio = sometimes(0.7, partial(effects.equalise, spread_db=2.8), audio)
        audio = sometimes(0.4, _resonate, audio)
        loudness = (audio.square().sum(1, keepdim=True) / (gate.sum(1, keepdim=True) + 1) + 1e-4).sqrt()
        audio = audio * (effects.gain(audio, -6, 6) / loudness)
        return audio.view(rows, PARTS, -1), labels.view(rows, PARTS)

    def _noise(self, like: Tensor) -> Tensor:
        bank = self.repertoire.bank
        index = bank.pick(len(like), self.repertoire.noise_weights)
        noise = bank.crop(index, like.shape[1], 2 ** uniform(like, -0.5, 0.5))
        level = effects.gain(like, -45, -6) * (uniform(like, 0, 1) < 0.7)
        return noise * (level * effects.rms(like) / effects.rms(noise).clamp(min=0.1))

    def _targets(self, parts: Tensor, wet: Tensor, noise: Tensor, labels: Tensor, together: Tensor) -> Tensor:
        """From the powers of the frames. The last part to play keeps its label while the room still rings."""
        floor = torch.maximum(0.2 * noise.mean(1, keepdim=True), 1e-4 * wet.amax(1, keepdim=True)).clamp(min=1e-7)
        audible = parts > torch.maximum(floor[:, None], 10**-2.5 * parts.sum(1, keepdim=True))
        since = _since(audible)
        latest = (since == since.amin(1, keepdim=True)) & (since < since.shape[-1])
        ringing = _since(wet > 3 * floor)[:, None] <= HOLD - 2
        present = (since <= torch.where(together, HOLD, HANDOVER_HOLD)[..., None]) | (latest & ringing)
        named = F.one_hot(labels, len(INSTRUMENT_LABELS)).float()
        heard = (present.float().transpose(1, 2) @ named).clamp(max=1)
        assert INSTRUMENT_LABELS[-1] == NONE
        heard[..., -1] = 1 - heard[..., :-1].amax(-1)
        return heard
