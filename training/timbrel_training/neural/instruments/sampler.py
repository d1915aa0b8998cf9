"""Plays scores on recorded tones, on the training device."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from timbrel_training.neural.bank import SAMPLE_RATE, Bank
from timbrel_training.neural.effects import uniform, wander
from timbrel_training.neural.instruments.composer import NOTE_SECONDS, Note

NOTES_AT_ONCE = {"cuda": 512}
GLIDE_SECONDS = 0.04
VIBRATO_ONSET = 0.25


def play(scores: Sequence[Sequence[Note]], tones: Bank, seconds: float) -> Tensor:
    """One row of audio, `seconds` long, for each score. Its notes must start within that time."""
    length, note_length = round(seconds * SAMPLE_RATE), round(NOTE_SECONDS * SAMPLE_RATE)
    notes = sorted(((row, note) for row, score in enumerate(scores) for note in score), key=lambda n: _samples(n[1]))
    audio = torch.zeros(len(scores), length + note_length, device=tones.device)
    at_once = NOTES_AT_ONCE.get(tones.device.type, 16)
    for first in range(0, len(notes), at_once):
        batch = notes[first : first + at_once]
        part = torch.tensor([(row, *note) for row, note in batch], device=tones.device)
        clock = torch.arange(_samples(batch[-1][1]), device=tones.device)
        row, *columns = part.T[..., None]
        note = dict(zip(Note._fields, columns, strict=True))
        places = row.long() * audio.shape[1] + (note["start"] * SAMPLE_RATE).long() + clock
        audio.view(-1).index_add_(0, places.flatten(), _sound(note, tones, clock / SAMPLE_RATE).flatten())
    return audio[:, :length]


def _samples(note: Note) -> int:
    return round(min(NOTE_SECONDS, note.length + 2.5 * note.release) * SAMPLE_RATE)


def _sound(note: dict[str, Tensor], tones: Bank, time: Tensor) -> Tensor:
    tone = note["tone"][:, 0].long()
    phase = note["rate"] * time + uniform(tone, 0, 1) + 0.1 * wander(tone, 6, len(time))
    wobble = torch.sin(2 * math.pi * phase) * (time / VIBRATO_ONSET).clamp(max=1)
    pitch = note["shift"] + note["vibrato"] * wobble + note["glide"] * torch.exp(-time / GLIDE_SECONDS)
    positions = (2 ** (pitch / 12)).double().cumsum(1) + note["skip"] * SAMPLE_RATE
    held = note["length"].clamp(max=NOTE_SECONDS - 0.1)
    envelope = (time / note["attack"]).clamp(max=1) * torch.exp(-3 * (time - held).relu() / note["release"])
    # The recordings are cut short, and a click there would be a cue that no real playing has.
    fade = ((tones.lengths[tone, None] - positions).float() / (0.04 * SAMPLE_RATE)).clamp(0, 1)
    level = note["gain"] * 10 ** (note["swell"] * time / 20) * (1 + note["tremolo"] * wobble)
    return tones.read(tone, positions) * envelope * fade * level
