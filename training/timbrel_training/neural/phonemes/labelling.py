"""Model-labelled targets for real recordings: a network's posteriors, corrected by the words where those fit."""

import math

import numpy as np
import torch
from torch.nn import functional as F

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.features.waveform import Waveform
from timbrel.labels import PHONE_LABELS
from timbrel.lyrics.text import Lyrics
from timbrel.lyrics.timing import align_posteriors
from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.loop import half_precision
from timbrel_training.neural.phonemes.material import Labelled
from timbrel_training.neural.phonemes.network import WINDOW, TwoSidedNetwork
from timbrel_training.neural.phonemes.vocoder import HOP

STEP = Waveform.window / SAMPLE_RATE
MOST_TRUST = 0.85
# How far, in nats a frame, a word's phones may fall under the likeliest ones: from no trust to the most.
MISFIT = (3.0, 1.8)


@torch.no_grad()
def hear(network: TwoSidedNetwork, audio: Floats) -> Floats:
    """Posteriors for each 20 ms, from as few windows as cover the audio."""
    device = network.priors.device
    count = len(audio) // Waveform.window
    frames = torch.from_numpy(audio[: count * Waveform.window]).to(device).view(count, -1)
    frames = F.pad(frames, (0, 0, 0, max(0, WINDOW - count)))
    starts = torch.linspace(0, len(frames) - WINDOW, math.ceil(len(frames) / WINDOW)).round().long()
    rows = (starts[:, None] + torch.arange(WINDOW)).to(device)
    with half_precision(device):
        posteriors = network(frames[rows])
    weighted = posteriors * (torch.hann_window(WINDOW, device=device)[:, None] + 1e-3)
    total = posteriors.new_zeros(len(frames), len(PHONE_LABELS)).index_add(0, rows.flatten(), weighted.flatten(0, 1))
    return F.normalize(total[:count], p=1, dim=-1).cpu().numpy()


def corrected_targets(
    posteriors: Floats, priors: list[float], lyrics: Lyrics | None, *, sure: bool = False
) -> tuple[Floats, Floats]:
    """Targets for each 20 ms, and how far each rests on the words. Words that are `sure` need not fit."""
    aligned, trust = np.zeros_like(posteriors), np.zeros((len(posteriors), 1), np.float32)
    try:
        words = align_posteriors(posteriors, priors, lyrics, check=False).words if lyrics else ()
    except TimbrelError:  # far more words than the audio can hold
        words = ()
    shortfall = np.log(posteriors.max(-1, keepdims=True) / (posteriors + 1e-4))
    for word in words:
        phones = [
            (slice(round(phone.start / STEP), round(phone.end / STEP)), PHONE_LABELS.index(phone.text))
            for phone in word.phones
        ]
        if any(not len(posteriors[rows]) for rows, _ in phones):
            continue
        by_phone = np.mean([shortfall[rows, label].mean() for rows, label in phones])
        belief = MOST_TRUST * np.clip((MISFIT[0] - by_phone) / (MISFIT[0] - MISFIT[1]), sure, 1)
        for rows, label in phones:
            aligned[rows, label], trust[rows] = 1, belief
    return trust * aligned + (1 - trust) * posteriors, trust[:, 0]


def as_labelled(audio: Floats, targets: Floats) -> Labelled:
    return Labelled(audio, targets.astype(np.float16).repeat(Waveform.window // HOP, 0)[: len(audio) // HOP])
