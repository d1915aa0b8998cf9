"""Random effects on batches of waveforms `(rows, samples)`, on their own device. Each row draws its own settings."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from timbrel.arrays import Floats
from timbrel_training.neural.bank import SAMPLE_RATE, interpolate

ROOM_SAMPLES = 2 * SAMPLE_RATE


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    """One draw for each row of `like`, as a column."""
    return torch.empty(len(like), 1, device=like.device).uniform_(low, high)


def gain(like: Tensor, low_db: float, high_db: float) -> Tensor:
    return 10 ** (uniform(like, low_db, high_db) / 20)


def rms(audio: Tensor) -> Tensor:
    return (audio.square().mean(-1, keepdim=True) + 1e-12).sqrt()


def sometimes(share: float, effect: Callable[[Tensor], Tensor], audio: Tensor) -> Tensor:
    """Apply `effect` to a random `share` of the rows, and spend nothing on the others."""
    count = int(share * len(audio) + torch.rand(()).item())
    rows = torch.rand(len(audio), device=audio.device).argsort()[:count]
    return audio.index_copy(0, rows, effect(audio[rows])) if count else audio


def mix(audio: Tensor, other: Tensor, low_db: float, high_db: float) -> Tensor:
    """Add `other`, at a level relative to `audio` between the two bounds."""
    return audio + other * (rms(audio) / rms(other) * gain(audio, low_db, high_db))


def wander(like: Tensor, points: int, length: int | None = None) -> Tensor:
    """For each row, a curve through `points` standard normal values."""
    knots = torch.randn(len(like), 1, points, device=like.device)
    return F.interpolate(knots, size=length or like.shape[-1], mode="linear", align_corners=True)[:, 0]


def _filter(audio: Tensor, response: Callable[[Tensor], Tensor]) -> Tensor:
    length = audio.shape[-1]
    hertz = torch.fft.rfftfreq(length, 1 / SAMPLE_RATE, device=audio.device).clamp(min=1)
    filtered = torch.fft.irfft(torch.fft.rfft(audio) * response(hertz), length)
    return filtered * (rms(audio) / rms(filtered))


def equalise(audio: Tensor, spread_db: float = 4.0) -> Tensor:
    """A smooth random curve with a tilt, like a microphone or a mixing desk."""

    def response(hertz: Tensor) -> Tensor:
        place = torch.log1p(hertz / 100) / math.log1p(SAMPLE_RATE / 200)
        curve = wander(audio, 10, 512)[:, (place * 511).long()] + uniform(audio, -2.5, 2.5) * place
        return 10 ** (curve * spread_db / 20)

    return _filter(audio, response)


def band_limit(audio: Tensor) -> Tensor:
    """Lose the bass and the top, like a small microphone, a telephone or a low sample rate."""
    low, high, steepness = 40 * gain(audio, 0, 20), uniform(audio, 3200, 8000), uniform(audio, 6, 40)
    return _filter(audio, lambda hertz: 1 / ((1 + (low / hertz) ** 3) * (1 + (hertz / high) ** steepness)))


def convolve(audio: Tensor, responses: Tensor) -> Tensor:
    size = 2 ** math.ceil(math.log2(audio.shape[-1] + responses.shape[-1]))
    wet = torch.fft.irfft(torch.fft.rfft(audio, size) * torch.fft.rfft(responses, size), size)[:, : audio.shape[-1]]
    return wet * (rms(audio) / rms(wet))


class Rooms:
    """Reverberation by recorded impulse responses and as many made-up ones. The direct sound keeps its time."""

    def __init__(self, responses: Sequence[Floats], device: torch.device) -> None:
        seconds = torch.arange(ROOM_SAMPLES, device=device) / SAMPLE_RATE
        noise = torch.randn(max(len(responses), 32), ROOM_SAMPLES, device=device)
        decay = 10 ** (-3 * seconds / (0.15 * gain(noise, 0, 24)))
        tails = [equalise(noise) * decay * (seconds > uniform(noise, 0.002, 0.04))]
        for response in responses:
            tail = torch.as_tensor(response[abs(response).argmax() :][:ROOM_SAMPLES], device=device)
            tails.append(F.pad(tail, (0, ROOM_SAMPLES - len(tail)))[None])
        self.tails = F.normalize(torch.cat(tails).float(), dim=-1)

    def __call__(self, audio: Tensor, low_db: float = -15.0, high_db: float = 8.0) -> Tensor:
        """The bounds are the room's level relative to the direct sound."""
        picked = torch.randint(len(self.tails), (len(audio),), device=audio.device)
        responses = self.tails[picked] * gain(audio, low_db, high_db)
        responses[:, 0] += torch.where(responses[:, 0] < 0, -1, 1)
        return convolve(audio, responses)


def echo(audio: Tensor) -> Tensor:
    """A delay line with feedback."""
    repeats = torch.arange(4, device=audio.device)
    delays = (uniform(audio, 0.07, 0.5) * SAMPLE_RATE).long() * repeats
    responses = audio.new_zeros(len(audio), ROOM_SAMPLES)
    return convolve(audio, responses.scatter(1, delays, uniform(audio, 0.1, 0.5) ** repeats))


def distort(audio: Tensor) -> Tensor:
    """Saturation, from a gentle limiter to a fuzz box."""
    driven = torch.tanh(audio / rms(audio) * gain(audio, -10, 14))
    return driven * (rms(audio) / rms(driven))


def compress(audio: Tensor) -> Tensor:
    """Even out the loudness, as a studio compressor does."""
    power = F.avg_pool1d((audio / rms(audio)).square()[:, None], 960, 320, 480)
    envelope = F.interpolate(power, size=audio.shape[-1], mode="linear")[:, 0]
    squeezed = audio * (envelope + 0.02) ** -uniform(audio, 0.1, 0.4)
    return squeezed * (rms(audio) / rms(squeezed))


def drift(audio: Tensor, depth: Tensor, hertz: Tensor) -> Tensor:
    """Swing each row up to `depth` seconds early and late, and so off pitch: vibrato when fast, a double when slow."""
    rows, length = audio.shape
    clock = torch.arange(length, device=audio.device)
    swing = depth * SAMPLE_RATE * torch.sin(2 * math.pi * (hertz * clock / SAMPLE_RATE + uniform(audio, 0, 1)))
    row_starts = torch.arange(rows, device=audio.device)[:, None] * length
    return interpolate(audio.flatten(), (clock + swing.double()).clamp(0, length - 1) + row_starts)


def double(audio: Tensor) -> Tensor:
    """Further takes of the same part, from a faint double to a loose choir."""
    looseness = uniform(audio, 0.004, 0.055)
    takes = [drift(audio, looseness, uniform(audio, 0.04, 0.25)) * gain(audio, -6, 0) for _ in range(4)]
    crowd = takes[0] + takes[1] + (takes[2] + takes[3]) * (uniform(audio, 0, 1) < 0.6)
    return crowd * (rms(audio) / rms(crowd))


def hiss(like: Tensor) -> Tensor:
    """Steady noise between white and brown."""
    slope = uniform(like, 0, 1)
    return _filter(torch.randn_like(like), lambda hertz: (hertz + 30) ** -slope)
