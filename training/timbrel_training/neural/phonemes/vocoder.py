"""Turn labelled speech into singing: the speaker's spectral envelopes, held and played on a new melody."""

import math
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from timbrel.arrays import Floats, Ints
from timbrel.labels import NONE, PHONE_LABELS, VOWELS
from timbrel_training.neural.bank import SAMPLE_RATE

HOP = 160  # samples per label
ROWS = 1200  # labels read, and labels made, per call
FFT = 512
MOST_SEGMENTS = 100  # enough to fill the rows at any sung pace
EDGE = 3  # rows at each end of a held sound that keep their spoken pace

_SILENCE = PHONE_LABELS.index(NONE)
_VOWEL = np.isin(PHONE_LABELS, list(VOWELS))
_GLIDING = np.isin(PHONE_LABELS, ["AW", "AY", "EY", "OW", "OY"])
_SONORANT = np.isin(PHONE_LABELS, ["L", "M", "N", "NG", "R", "W", "Y"])
_OPEN = np.isin(PHONE_LABELS, ["AA", "AH", "AO", "OW", "UW", "EY"])
_VOICING = 1.0 * (_VOWEL | _SONORANT) + 0.7 * np.isin(PHONE_LABELS, ["B", "D", "DH", "G", "JH", "V", "Z", "ZH"])
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11, 12, 14, 16])

Segment = tuple[int, int, int]  # first row, end row, label


def sing(speech: Tensor, labels: Ints, power: Floats, rng: np.random.Generator) -> tuple[Tensor, Ints]:
    """Samples and labels of `ROWS` rows in, with each row's power; as many samples and labels out."""
    source, sung, notes = _plan(labels, power, rng)
    pitch = _melody(notes, rng)
    level = np.convolve(rng.normal(0, 0.25, int(notes.max()) + 1)[notes], np.ones(9) / 9, "same")
    formants = 2 ** (rng.normal(0, 0.07) + np.log2(pitch / 190) / 12 + _waver(15, 0.02, rng))
    rows = np.stack([source, pitch, formants, _VOICING[sung], _VOWEL[sung], level + _waver(10, 0.1, rng)])
    source_rows, hertz, formant_shift, voicing, vowel, log_gain = torch.from_numpy(rows).float().to(speech.device)

    envelopes = _warp(_envelopes(speech, rng), source_rows, formant_shift)
    # Singers give weak vowels the weight of strong ones.
    loudness = (2 * envelopes).logsumexp(0) / 2
    shortfall = ((loudness * vowel).sum() / (vowel.sum() + 1e-6) - loudness).clamp(-1.5, 2) * vowel
    lift = F.avg_pool1d(shortfall[None], 7, 1, 3)[0] * rng.uniform(0.5, 1)
    voiced, noise = _spectrum(_pulses(hertz, rng)), _spectrum(torch.randn_like(speech))
    place = torch.linspace(0, 1, FFT // 2 + 1, device=speech.device)[:, None]
    breath = (10 ** rng.uniform(-3, -1.2) + rng.uniform(0, 0.9) * place**2).clamp(max=1)
    periodic = F.avg_pool1d(voicing[None], 3, 1, 1) * (1 - breath)
    excitation = voiced * periodic.sqrt() + noise * (1 - periodic).clamp(min=0).sqrt()
    shaped = excitation * (envelopes + lift + log_gain).exp()
    return torch.istft(shaped, FFT, HOP, window=torch.hann_window(FFT, device=speech.device), length=len(speech)), sung


def _segments(labels: Ints) -> list[Segment]:
    edges = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
    return [(start, end, int(labels[start])) for start, end in pairwise(edges)]


def _wordless(segments: list[Segment], rng: np.random.Generator) -> list[Segment]:
    """An "ooh" or "la la la" line, from the utterance's longest open vowels."""
    vowels = [i for i, segment in enumerate(segments) if i and _OPEN[segment[2]]]
    pauses = [segment for segment in segments if segment[2] == _SILENCE]
    vowels = sorted(vowels, key=lambda i: segments[i][0] - segments[i][1])[:6]
    if not vowels or not pauses:
        return segments
    line: list[Segment] = []
    for vowel in rng.choice(vowels, 6):
        line += segments[vowel - rng.integers(2) : vowel + 1] * int(rng.integers(1, 8)) + pauses[:1]
    return line


def _plan(labels: Ints, power: Floats, rng: np.random.Generator) -> tuple[Floats, Ints, Ints]:
    """For each sung row: the spoken row that it takes its sound from, its label, and the number of its note."""
    segments = _segments(labels)
    if rng.random() < 0.08:
        segments = _wordless(segments, rng)
    beat = 20 * 2 ** rng.normal(0, 0.6)
    source, sung, notes = [], [], []
    note = 0
    for number, (start, end, label) in enumerate(segments[:MOST_SEGMENTS]):
        spoken = end - start
        if _VOWEL[label]:
            ends_line = any(later[2] == _SILENCE for later in segments[number + 1 : number + 3])
            length = min(beat * 2 ** rng.normal(1.3 if ends_line else 0, 0.8), 450)
        elif label == _SILENCE:
            length = spoken * 2 ** rng.uniform(-0.5, 2.3)
        else:
            length = spoken * 2 ** rng.uniform(-0.3, 1.2 if _SONORANT[label] else 0.6)
        count = max(round(length), 2)
        path = np.linspace(start, end - 1, count)
        if _VOWEL[label] and count > spoken + 2 * EDGE:
            # The loudest row of its middle, since a short vowel's edges often belong to its neighbours.
            first = start + spoken // 4
            hold = first + power[first : first + max(1, spoken // (4 if _GLIDING[label] else 2))].argmax()
            release = min(count // 3, 12) if _GLIDING[label] else EDGE
            knots = [start, hold - 0.1 * spoken, hold + 0.1 * spoken, end - 1]
            path = np.interp(np.arange(count), [0, EDGE, count - 1 - release, count - 1], knots)
        changes = rng.random(count) < 0.012
        changes[0] = True
        numbers = note + np.cumsum(changes & _VOWEL[label])
        note = int(numbers[-1])
        source.append(path)
        sung.append(np.full(count, label))
        notes.append(numbers)
    source_rows, sung_rows, note_rows = (np.resize(np.concatenate(part), ROWS) for part in (source, sung, notes))
    return source_rows, sung_rows, note_rows


def _waver(pace: int, spread: float, rng: np.random.Generator) -> Floats:
    knots = np.arange(0, ROWS, pace)
    return np.interp(np.arange(ROWS), knots, rng.normal(0, spread, len(knots)))


def _melody(notes: Ints, rng: np.random.Generator) -> Floats:
    """Hertz for each row: a walk on a scale, with glides, vibrato and some wavering."""
    degrees = np.cumsum(rng.choice([-3, -2, -1, -1, 0, 0, 0, 1, 1, 2, 3], notes.max() + 1)) + rng.integers(9)
    tune = rng.uniform(42, 63) + _SCALE[np.abs(degrees % 18 - 9)][notes]
    glide = np.hanning(2 * rng.integers(2, 9) + 1)
    tune = np.convolve(np.pad(tune, len(glide) // 2, "edge"), glide / glide.sum(), "valid")
    rows = np.arange(ROWS)
    age = rows - np.maximum.accumulate(rows * (np.diff(notes, prepend=0) != 0))
    vibrato = rng.uniform(0, 0.9) * np.minimum(age / 40, 1) * np.sin(2 * np.pi * rng.uniform(0.045, 0.07) * rows)
    waver = _waver(8, rng.uniform(0.05, 0.3), rng)
    return 440 * 2 ** ((tune + vibrato + waver + rng.normal(0, 0.04, ROWS) - 69) / 12)


def _spectrum(audio: Tensor, window: int = FFT) -> Tensor:
    """(bins, ROWS), with each column centred on its label."""
    taper = torch.hann_window(window, device=audio.device)
    return torch.stft(audio.roll(-HOP // 2), FFT, HOP, window, taper, return_complex=True)[:, :ROWS]


def _envelopes(speech: Tensor, rng: np.random.Generator) -> Tensor:
    """Log magnitudes that pass through the harmonics' peaks (the "true envelope"), and so forget the spoken pitch."""
    target = (_spectrum(speech, 400).abs() + 1e-4).log()
    quefrency = torch.arange(FFT, device=speech.device)[:, None]
    lifter = (torch.minimum(quefrency, FFT - quefrency) < int(rng.integers(30, 44))).float()
    for _ in range(5):
        smooth = torch.fft.rfft(torch.fft.irfft(target, dim=0) * lifter, dim=0).real
        target = torch.maximum(target, smooth)
    return smooth


def _warp(envelopes: Tensor, rows: Tensor, formant_shift: Tensor) -> Tensor:
    """Read the envelopes at fractional `rows`, with their formants moved by a ratio."""
    bins = torch.linspace(0, 2, len(envelopes), device=rows.device)[:, None] / formant_shift - 1
    grid = torch.stack([(rows * 2 / (ROWS - 1) - 1).expand_as(bins), bins], -1)
    return F.grid_sample(envelopes[None, None], grid[None], padding_mode="border", align_corners=True)[0, 0]


def _pulses(hertz: Tensor, rng: np.random.Generator) -> Tensor:
    """A band-limited pulse train of unit power: one voice, or several in unison and harmony."""
    intervals = np.zeros(1)
    if rng.random() < 0.2:
        others = rng.choice([0, 0, 3, 4, 7, -5, -12, 12], rng.integers(1, 5))
        intervals = np.append(0, others + rng.normal(0, 0.12, len(others)))
    ratios = torch.from_numpy(2 ** (intervals / 12)).to(hertz.device)[:, None]
    pitch = F.interpolate(hertz[None, None], scale_factor=HOP, mode="linear")[0].double() * ratios
    turns = (pitch / SAMPLE_RATE).cumsum(-1)
    half_angle = math.pi * (turns % 1).clamp(1e-6, 1 - 1e-6)
    harmonics = (SAMPLE_RATE / 2 / pitch).floor()
    pulses = (torch.sin((2 * harmonics + 1) * half_angle) / torch.sin(half_angle) - 1) * (2 * harmonics).rsqrt()
    if rng.random() < 0.12:  # a growl: every other pulse is weaker
        pulses = pulses * (1 + rng.uniform(0.2, 0.9) * torch.sin(math.pi * turns + 1))
    return (pulses.sum(0) / len(intervals) ** 0.5).float()
