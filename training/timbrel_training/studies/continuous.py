"""A model's posteriors on whole takes: frame by frame, through its live HMM, and by Viterbi over the whole take."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.audio.file import FileSource
from timbrel.labels import NONE
from timbrel.recognize.recognizer import Recognizer
from timbrel_training.corpora.singing import Take
from timbrel_training.progress import track

STATES = 3  # for each phone, left to right
PRIOR_WEIGHT = 0.5
SCALE = 0.5  # neighbouring frames overlap, so their evidence is not independent
FLOOR = 1e-5


def viterbi(emissions: Floats, stay: Floats, bigram: Floats, states: int = STATES) -> Ints:
    """The likeliest label of each frame, for log `emissions` `(frames, labels)` that a label's states share.

    Each state of label `a` stays with probability `stay[a]`; `bigram[a, b]` is the chance that `b` follows `a`.
    """
    count = len(stay)
    moves = np.diag(np.repeat(stay, states)) + np.diag(np.repeat(1 - stay, states)[:-1], 1) * (
        np.arange(count * states) % states > 0
    )
    moves[states - 1 :: states, ::states] += (1 - stay)[:, None] * bigram
    arrivals = np.log(moves.T, where=moves.T > 0, out=np.full(moves.shape, -np.inf))
    shared, targets = np.repeat(emissions, states, axis=1), np.arange(count * states)
    scores = np.where(targets % states == 0, shared[0], -np.inf)
    origins = np.zeros(shared.shape, np.int16)
    for frame in range(1, len(shared)):
        ways = arrivals + scores
        origins[frame] = ways.argmax(axis=1)
        scores = ways[targets, origins[frame]] + shared[frame]
    path = np.full(len(shared), scores.argmax())
    for frame in range(len(shared) - 1, 0, -1):
        path[frame - 1] = origins[frame, path[frame]]
    return path // states


def _phone_statistics(takes: Sequence[Take], labels: Sequence[str], step: float) -> tuple[Floats, Floats]:
    frames, counts = np.full(len(labels), 2.0 * STATES), np.ones(len(labels))
    pairs = np.full((len(labels), len(labels)), 0.5)
    for take in takes:
        phones = [(labels.index(span.label), span.end - span.start) for span in take.phones if span.label in labels]
        for label, seconds in phones:
            frames[label] += seconds / step
            counts[label] += 1
        for (first, _), (second, _) in pairwise(phones):
            pairs[first, second] += 1
    return np.maximum(1 - STATES * counts / frames, 0.05), pairs / pairs.sum(axis=1, keepdims=True)


def score_continuous(model: Path, known: Sequence[Take], tested: Sequence[Take]) -> dict[str, Any]:
    """For each way to decode, the share of sung frames that are right, and how often the label changes."""
    info = Recognizer(model, 16000).info
    stay, bigram = _phone_statistics(known, info.labels, info.step)
    truths: list[Ints] = []
    paths: dict[str, list[Ints]] = {"frame_by_frame": [], "live_hmm": [], "viterbi": []}
    for take in track(tested, "Continuous singing", len(tested)):
        with FileSource(take.path) as source:
            recognizer = Recognizer(model, source.sample_rate)
            posteriors = np.concatenate([*map(recognizer.stream.feed, source), recognizer.stream.flush()])
        if not len(posteriors):
            continue
        truth, live = np.full((2, len(posteriors)), -1)
        for span in take.phones:
            if span.label in info.labels:
                truth[round(span.start / info.step) : round(span.end / info.step)] = info.labels.index(span.label)
        for event in recognizer.decode(posteriors):
            live[round(event.time / info.step) :] = info.labels.index(event.label)
        emissions = SCALE * (np.log(posteriors + FLOOR) - PRIOR_WEIGHT * np.log(np.add(info.priors, FLOOR)))
        truths.append(truth)
        for found, path in zip(
            paths.values(), (posteriors.argmax(1), live, viterbi(emissions, stay, bigram)), strict=True
        ):
            found.append(path)
    truth = np.concatenate(truths)
    sung = (truth >= 0) & (np.array(info.labels)[truth] != NONE)

    def changes(labels: Ints) -> float:
        return np.count_nonzero(np.diff(labels)) / (len(truth) * info.step)

    return {
        "seconds": len(truth) * info.step,
        "true_changes_per_second": changes(truth[truth >= 0]),
        "decoders": {
            name: {"accuracy": np.sum((path == truth) & sung) / max(sung.sum(), 1), "changes_per_second": changes(path)}
            for name, path in ((name, np.concatenate(found)) for name, found in paths.items())
        },
    }
