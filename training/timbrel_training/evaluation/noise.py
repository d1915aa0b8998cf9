"""Scoring any model on sound that should all be `none`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from timbrel.labels import NONE
from timbrel.recognize.model import Model
from timbrel_training.evaluation.live import CHUNK_SECONDS, hear, read_native
from timbrel_training.evaluation.scores import Confusion, Figure, Score
from timbrel_training.progress import track


def score_noise(model: Model, noises: Sequence[Path]) -> Score:
    pairs = []
    for path in track(noises, "Scoring noise", len(noises)):
        samples, rate = read_native(path)
        hearing = hear(model, samples, rate)
        pairs += [(NONE, hearing.label_at(time)) for time in np.arange(0.01, len(samples) / rate, CHUNK_SECONDS)]
    confusion = Confusion(pairs)
    return Score(f"{len(noises)} noises", [Figure("accuracy", "Time labelled `none`", confusion.accuracy)], confusion)
