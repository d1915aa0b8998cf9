"""Training batches: voices given the effects, band, soloists and room of a real recording."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from timbrel.arrays import Floats
from timbrel.features.waveform import Waveform
from timbrel.labels import NONE, PHONE_LABELS
from timbrel_training.neural import effects
from timbrel_training.neural.bank import Bank
from timbrel_training.neural.effects import mix, sometimes, uniform
from timbrel_training.neural.phonemes.network import WINDOW
from timbrel_training.neural.phonemes.tape import Tape

NO_VOICE_SHARE = 0.1
_SILENCE = PHONE_LABELS.index(NONE)


@dataclass(frozen=True)
class Voice:
    tape: Tape
    share: float  # of each batch, relative to the other voices
    semitones: tuple[float, float] = (-3, 3)
    mixed: bool = False  # it already has its band and effects


class Studio:
    def __init__(
        self,
        voices: Sequence[Voice],
        device: torch.device,
        *,
        bands: Sequence[Floats] = (),
        leads: Sequence[Floats] = (),
        noises: Sequence[Floats] = (),
        rooms: Sequence[Floats] = (),
        harshness: float = 1.0,
    ) -> None:
        """A `harshness` under 1 makes the effects rarer and the band quieter."""
        self._voices = voices
        self._harshness = harshness
        self._bands, self._leads, self._noises = (
            Bank(part, device) if part else None for part in (bands, leads, noises)
        )
        self._room = effects.Rooms(rooms, device)
        self._device = device

    def batch(self, size: int, frames: int = WINDOW) -> tuple[Tensor, Tensor]:
        """`waveform` frames (size, frames, 320) and their targets (size, frames, labels)."""
        shares = torch.tensor([voice.share for voice in self._voices])
        bounds = shares.cumsum(0) / shares.sum() * size
        counts = (bounds + torch.rand(()) * 0.999).long().diff(prepend=torch.zeros(1, dtype=torch.long)).tolist()
        parts = []
        for mixed, produce in ((False, self._produce_solo), (True, self._thicken_mix)):
            chosen = [(voice, n) for voice, n in zip(self._voices, counts, strict=True) if n and voice.mixed == mixed]
            if cuts := [voice.tape.cut(n, frames, voice.semitones) for voice, n in chosen]:
                parts.append(produce(*map(torch.cat, zip(*cuts, strict=True))))
        audio, targets = map(torch.cat, zip(*parts, strict=True))
        return self._master(audio).unflatten(1, (frames, -1)), targets

    def _sometimes(self, share: float, effect: Callable[[Tensor], Tensor], audio: Tensor) -> Tensor:
        return sometimes(share * self._harshness, effect, audio)

    def _produce_solo(self, voice: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        voice, targets = _rest(voice, targets)
        voice = sometimes(0.5, effects.compress, voice)
        voice = self._sometimes(0.2, effects.double, voice)
        voice = self._sometimes(0.12, effects.distort, voice)
        voice = self._sometimes(0.7, effects.equalise, voice)
        voice = self._sometimes(0.08, effects.band_limit, voice)
        voice = self._sometimes(0.2, effects.echo, voice)
        voice = self._sometimes(0.55, lambda dry: self._room(dry, -20, 3), voice)
        band_db = [bound + 20 * math.log10(self._harshness) for bound in (-12, 9)]
        # Tapes have unit level, so a band's level does not depend on how much of the crop is sung.
        voice = sometimes(0.78, lambda audio: audio + self._band(audio) * effects.gain(audio, *band_db), voice)
        return self._sometimes(
            0.3, lambda audio: audio + self._lead(audio) * effects.gain(audio, -10, 7), voice
        ), targets

    def _thicken_mix(self, song: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        song = self._sometimes(0.45, lambda audio: mix(audio, self._band(audio), -14, 3), song)
        return self._sometimes(0.3, lambda audio: mix(audio, self._lead(audio), -12, 3), song), targets

    def _band(self, like: Tensor) -> Tensor:
        return self._sometimes(0.7, effects.equalise, _excerpts(self._bands, like))

    def _lead(self, like: Tensor) -> Tensor:
        def vibrato(audio: Tensor) -> Tensor:
            return effects.drift(audio, uniform(audio, 0, 0.001), uniform(audio, 4.5, 7))

        lead = self._sometimes(0.4, vibrato, _excerpts(self._leads, like))
        lead = self._sometimes(0.25, effects.distort, lead)
        return self._sometimes(0.4, self._room, effects.equalise(lead, 6))

    def _master(self, audio: Tensor) -> Tensor:
        audio = self._sometimes(0.1, effects.double, audio)
        audio = self._sometimes(0.2, self._room, audio)
        audio = sometimes(0.6, effects.equalise, audio)
        audio = self._sometimes(0.08, effects.distort, audio)
        audio = self._sometimes(0.12, effects.band_limit, audio)
        audio = self._sometimes(
            0.15, lambda rows: rows + _excerpts(self._noises, rows) * effects.gain(rows, -35, -5), audio
        )
        audio = self._sometimes(0.3, lambda rows: rows + effects.hiss(rows) * effects.gain(rows, -60, -15), audio)
        audio = self._sometimes(0.3, lambda rows: rows * 10 ** (effects.wander(rows, 5) * 0.2), audio)
        audio = self._sometimes(0.05, lambda rows: rows + uniform(rows, -3, 3), audio)
        return audio * effects.gain(audio, -55, -10)


def _excerpts(bank: Bank | None, like: Tensor) -> Tensor:
    if bank is None:
        return effects.hiss(like) * 0.1
    excerpts = bank.crop(bank.pick(len(like)), like.shape[1], 2 ** (uniform(like, -4, 4) / 12))
    return excerpts / effects.rms(excerpts).clamp(min=0.3)


def _rest(voice: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Silence the voice before or after a pause, or throughout, as in an intro or a solo."""
    phrase = (targets[..., _SILENCE] > 0.5).cumsum(1)
    pivot = phrase[:, -1:] * uniform(voice, 0, 1)
    draw = uniform(voice, 0, 1)
    resting = torch.where(draw < 0.12, phrase < pivot, (phrase > pivot) & (draw < 0.24)) | (draw > 1 - NO_VOICE_SHARE)
    silence = torch.arange(len(PHONE_LABELS), device=voice.device) == _SILENCE
    return voice * ~resting.repeat_interleave(Waveform.window, 1), torch.where(resting[..., None], silence, targets)
