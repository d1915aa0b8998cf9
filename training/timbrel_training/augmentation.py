"""Making one recording sound like many: another pitch, microphone, room, noise and level."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr
from scipy import fft

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError

LONGEST_ROOM = 1.5  # seconds


@lru_cache(maxsize=256)
def load_sound(path: Path, sample_rate: int) -> Floats:
    """A noise or a room response, up to its first 30 s."""
    sound = read_audio(path, sample_rate)[: 30 * sample_rate].copy()
    if not sound.any():
        raise TimbrelError(f"{path} is silent")
    return sound


def load_room(path: Path, sample_rate: int) -> Floats:
    """A room response of unit energy that starts at its direct sound, so that labels keep their times."""
    response = load_sound(path, sample_rate)
    sizes = np.abs(response)
    response = response[max(0, int((sizes > 0.3 * sizes.max()).argmax()) - sample_rate // 2000) :]
    return response / np.linalg.norm(response)


def rms(samples: Floats) -> float:
    return float(np.linalg.norm(samples)) / max(len(samples), 1) ** 0.5


def convolve(samples: Floats, response: Floats, gains: Floats | None = None) -> Floats:
    """As many samples as came in. `gains`, evenly spaced from 0 Hz to the Nyquist frequency, equalise as well."""
    response = response[: len(samples)]
    if gains is not None:
        # Minimum phase, as microphones are: nothing rings before an onset.
        cepstrum = fft.irfft(np.log(gains))
        half = len(gains) - 1
        cepstrum[1:half] *= 2
        cepstrum[half + 1 :] = 0
        response = _convolve(response, fft.irfft(np.exp(fft.rfft(cepstrum))).astype(np.float32))
    return _convolve(samples, response)[: len(samples)]


def _convolve(first: Floats, second: Floats) -> Floats:
    length = len(first) + len(second) - 1
    size = fft.next_fast_len(length, real=True)
    return fft.irfft(fft.rfft(first, size) * fft.rfft(second, size), size)[:length]


def add_noise(samples: Floats, noise: Floats, snr: float, start: int = 0, level: float | None = None) -> Floats:
    """Loop `noise`, from its sample `start`, `snr` dB under `level`, which is by default that of the samples."""
    looped = np.take(noise, np.arange(start, start + len(samples)), mode="wrap")
    gain = (rms(samples) if level is None else level) / max(rms(noise), 1e-9) * 10 ** (-snr / 20)
    return samples + looped * np.float32(gain)


@dataclass(frozen=True)
class Augmenter:
    """Draws from the given rooms and noises, and from synthetic ones, so that it needs none."""

    rooms: tuple[Path, ...] = ()
    noises: tuple[Path, ...] = ()
    semitones: float = 2.0
    room_share: float = 0.6
    weakest_direct: float = -10.0  # dB against the reverberation
    lowest_snr: float = 10.0

    def __call__(self, samples: Floats, sample_rate: int, rng: np.random.Generator) -> tuple[Floats, float]:
        """A new version, and how many times as long it lasts."""
        stretch = 2 ** (rng.uniform(-self.semitones, self.semitones) / 12)
        samples = soxr.resample(samples, sample_rate, sample_rate * stretch, quality="LQ")
        room = self.room(sample_rate, rng) if rng.random() < self.room_share else np.ones(1, np.float32)
        level = rms(samples)
        if rng.random() < 0.7:
            noise = self.noise(sample_rate, rng)
            samples = convolve(samples, room)
            room = np.ones(1, np.float32)
            samples = add_noise(samples, noise, rng.uniform(self.lowest_snr, 50), int(rng.integers(len(noise))))
        samples = convolve(samples, room, random_microphone(sample_rate, rng))
        return samples * np.float32(level / max(rms(samples), 1e-12) * 10 ** rng.uniform(-1, 0.3)), stretch

    def room(self, sample_rate: int, rng: np.random.Generator) -> Floats:
        if self.rooms and rng.random() < 0.7:
            response = load_room(self.rooms[rng.integers(len(self.rooms))], sample_rate)
            response = response[: round(LONGEST_ROOM * sample_rate)].copy()
        else:
            response = synthetic_room(sample_rate, rng)
        direct = rng.uniform(self.weakest_direct, self.weakest_direct + 25)
        if direct > 0 or not response[: sample_rate // 500].any():
            response[0] += 10 ** (direct / 20)
        return response

    def noise(self, sample_rate: int, rng: np.random.Generator) -> Floats:
        if self.noises and rng.random() < 0.6:
            return load_sound(self.noises[rng.integers(len(self.noises))], sample_rate)
        return synthetic_noise(sample_rate, int(rng.integers(96)))

    def background(self, seconds: float, sample_rate: int, rng: np.random.Generator) -> Floats:
        """Noise alone, which may start out of silence."""
        noise = self.noise(sample_rate, rng)
        silence = np.zeros(round(seconds * sample_rate), np.float32)
        samples = add_noise(silence, noise, 0, int(rng.integers(len(noise))), 10 ** rng.uniform(-4, -1))
        if rng.random() < 0.3:
            samples[: rng.integers(len(samples) // 3)] = 0
        return self(samples, sample_rate, rng)[0] if rng.random() < 0.7 else samples

    def machine(self, seconds: float, sample_rate: int, rng: np.random.Generator) -> Floats:
        """A noise at quite another pitch, often with a motor's steady hum: a fan or a fridge plays no note."""
        samples = self.background(seconds, sample_rate, rng)
        samples = soxr.resample(samples, sample_rate, sample_rate * 2 ** rng.uniform(-0.7, 0.5), quality="LQ")
        if rng.random() < 0.3:
            return samples
        times = np.arange(len(samples), dtype=np.float32) / sample_rate
        phase = 2 * np.pi * 2 ** rng.uniform(5, 7.5) * times
        fall = rng.uniform(0.7, 2.5)
        hum = sum(rng.exponential() ** 2 / k**fall * np.sin(k * phase + k * k) for k in range(1, 12))
        return add_noise(samples, np.asarray(hum, np.float32), rng.uniform(-20, 5))


def random_microphone(sample_rate: int, rng: np.random.Generator) -> Floats:
    """Gains for `convolve`: a tilt and bumps, sometimes with a small microphone's or a low sample rate's limits."""
    hertz = np.linspace(0, sample_rate / 2, 1025).clip(10)
    octaves = np.log2(hertz / 1000)
    decibels = rng.normal(0, 1.2) * octaves.clip(-4, 3) + np.interp(octaves, np.arange(-5, 5), rng.normal(0, 3, 10))
    if rng.random() < 0.4:
        decibels -= 10 * np.log10(1 + (2 ** rng.uniform(5.5, 8) / hertz) ** 4)
    if rng.random() < 0.3:
        decibels -= (rng.choice([100, 600]) * np.log2(hertz / rng.choice([3700, 5200, 7400, 7400, 10500]))).clip(0, 90)
    return 10 ** (decibels / 20)


def synthetic_room(sample_rate: int, rng: np.random.Generator) -> Floats:
    """A direct sound, then noise that thickens and dies away, sooner at high frequencies. Its energy is 1."""
    seconds = 2 ** rng.uniform(-2.5, 0.7)
    times = np.arange(round(min(seconds, LONGEST_ROOM) * sample_rate), dtype=np.float32) / sample_rate
    bright = rng.standard_normal(len(times), np.float32) * (rng.random(len(times)) < 0.02 + (times / 0.06) ** 2)
    dull = np.convolve(bright, np.hanning(sample_rate // 4000 + 3).astype(np.float32), "same")
    response = (dull * np.exp(-6.9 / seconds * times) + bright * np.exp(-14 / seconds * times)).astype(np.float32)
    response[: sample_rate // 400] = 0
    response[0] = np.linalg.norm(response) * rng.uniform(0.3, 1)
    return response / np.linalg.norm(response)


@lru_cache(maxsize=192)
def synthetic_noise(sample_rate: int, seed: int) -> Floats:
    """Two seconds that loop: coloured noise, which may swell, carry mains hum, or be broken into knocks."""
    rng = np.random.default_rng(seed)
    size = 2 * sample_rate
    hertz = fft.rfftfreq(size, 1 / sample_rate).clip(30)
    bumps = np.interp(np.log2(hertz), np.arange(5, 15), rng.normal(0, 0.5, 10) * (seed % 3 > 0))
    noise = fft.irfft(fft.rfft(rng.standard_normal(size)) * hertz ** (-(seed % 4) / 3) * np.exp(bumps), size)
    noise /= rms(noise)
    times = np.arange(size) / sample_rate
    kind = rng.random()
    if kind < 0.2:
        mains = rng.choice([50, 60])
        noise += sum(rng.exponential(6) / k**1.5 * np.sin(2 * np.pi * k * mains * times) for k in range(1, 8))
    elif kind < 0.35:
        noise *= 1 + 0.8 * np.sin(np.pi * rng.integers(1, 8) * times)
    elif kind < 0.45:
        noise *= 0.02 + np.exp(-(times % (2 / rng.integers(1, 5))) / rng.uniform(0.001, 0.01))
    return noise.astype(np.float32)
