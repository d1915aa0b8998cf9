"""All the dry, one-label audio that scenes are cut from: composed phrases, single notes, real takes and noises."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from timbrel.arrays import Floats
from timbrel.labels import INSTRUMENT_LABELS, INSTRUMENTS, NONE, VOICE
from timbrel_training.neural import effects
from timbrel_training.neural.bank import SAMPLE_RATE, Bank
from timbrel_training.neural.instruments.composer import NOTE_SECONDS, PHRASE_SECONDS, players
from timbrel_training.neural.instruments.material import Sound
from timbrel_training.neural.instruments.sampler import play

LABEL_WEIGHTS = dict.fromkeys(INSTRUMENTS, 1.0) | {"drums": 0.9, "guitar": 1.5, "piano": 1.1, VOICE: 1.2, NONE: 2.0}
# The share of a label's long pieces that are real takes, and how far those are transposed, in semitones.
TAKE_SHARES = dict.fromkeys(INSTRUMENTS, 0.35) | {"cello": 0.2, "drums": 0.2, "bass": 0.2, VOICE: 0.88, NONE: 0.7}
TAKE_SHIFTS = dict.fromkeys(INSTRUMENTS, (-3.5, 3.5)) | {VOICE: (-3.0, 7.0), NONE: (-14.0, 9.0)}


class Piece(NamedTuple):
    samples: Floats | Tensor
    label: str
    weight: float  # among its label's pieces of the same pool
    pool: str  # "single", "phrase" or "take"
    shifts: tuple[float, float] = (-0.6, 0.6)


def _composed(sounds: Sequence[Sound], count: int, device: torch.device, rng: random.Random) -> Iterator[Piece]:
    tones = [sound for sound in sounds if sound.form in ("tone", "font")]
    bank, shares = Bank([tone.samples for tone in tones], device), players(tones, rng)
    for label in INSTRUMENT_LABELS:
        own = [player for player in shares if player.label == label]
        if not own:
            continue
        band = rng.choices(own, [shares[player] for player in own], k=2 * count)
        for row in play([player.single() for player in band], bank, NOTE_SECONDS):
            yield Piece(row, label, 1, "single")
        if label != NONE:
            for row in play([player.phrase() for player in band[:count]], bank, PHRASE_SECONDS):
                yield Piece(row, label, 1, "phrase")


def _takes(sounds: Sequence[Sound]) -> Iterator[Piece]:
    takes = [sound for sound in sounds if sound.form == "take"]
    totals: Counter[str] = Counter()
    for take in takes:
        totals[take.source] += len(take.samples)
    for take in takes:  # a source counts by the root of its length
        weight = len(take.samples) / math.sqrt(totals[take.source])
        yield Piece(take.samples, take.label, weight, "take", TAKE_SHIFTS[take.label])


def _drones(count: int, device: torch.device) -> Iterator[Piece]:
    """Hiss and rumble with mains hum, which may drown them, and with a motor's whine, which never does."""
    time = torch.arange(round(PHRASE_SECONDS * SAMPLE_RATE), device=device) / SAMPLE_RATE
    noise = effects.equalise(effects.hiss(time.expand(count, -1).contiguous()), 8)
    noise = noise * torch.exp(effects.wander(noise, 24) * effects.uniform(noise, -0.8, 0.8).relu())
    mains = torch.where(effects.uniform(noise, 0, 1) < 0.5, 50, 60)
    motor = 80 * effects.gain(noise, 0, 24)
    hum, whine, slope = torch.zeros_like(noise), torch.zeros_like(noise), effects.uniform(noise, 0.5, 3)
    for harmonic in range(1, 13):
        hum += torch.sin(2 * math.pi * harmonic * mains * time) * effects.gain(noise, -25, 0) / harmonic**slope
        whine += torch.sin(2 * math.pi * harmonic * motor * time) * effects.gain(noise, -40, 0) / harmonic
    for row in effects.mix(effects.mix(noise, whine, -25, 0), hum, -30, 20):
        yield Piece(row, NONE, 1, "phrase")


class Repertoire:
    """`count` phrases and twice as many single notes are composed for each label."""

    def __init__(self, sounds: Sequence[Sound], count: int, device: torch.device, rng: random.Random) -> None:
        pieces = [*_composed(sounds, count, device, rng), *_takes(sounds), *_drones(count, device)]
        self.bank = Bank([piece.samples for piece in pieces], device)
        self.labels = torch.tensor([INSTRUMENT_LABELS.index(piece.label) for piece in pieces], device=device)
        self.shifts = torch.tensor([piece.shifts for piece in pieces], device=device)
        self.long_weights = self._weights(pieces, {"phrase": 1, "take": 1})
        self.short_weights = self._weights(pieces, {"single": 1, "take": 0.3})
        self.noise_weights = self.long_weights * (self.labels == INSTRUMENT_LABELS.index(NONE))

    def _weights(self, pieces: Sequence[Piece], pools: dict[str, float]) -> Tensor:
        totals: dict[tuple[str, str], float] = {}
        for piece in pieces:
            totals[piece.label, piece.pool] = totals.get((piece.label, piece.pool), 0) + piece.weight
        shares = {
            (label, pool): pools[pool] * (TAKE_SHARES[label] if pool == "take" else 1 - TAKE_SHARES[label])
            for label, pool in totals
            if pool in pools
        }
        scales = {
            key: LABEL_WEIGHTS[key[0]] * share / totals[key] / sum(s for k, s in shares.items() if k[0] == key[0])
            for key, share in shares.items()
        }
        weights = [piece.weight * scales.get((piece.label, piece.pool), 0) for piece in pieces]
        return torch.tensor(weights, device=self.bank.device)
