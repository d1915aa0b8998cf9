"""The phoneme HMM's settings, from the order and lengths of the phones in the training data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from timbrel.labels import NONE, PHONE_LABELS
from timbrel_training.corpora.singing import Take
from timbrel_training.svm.phone_examples import take_weights

# Far below a phone's true chance of lasting another frame: each posterior has already seen the frames before it.
STAY = 0.2
BIGRAM_POWER = 0.7


def hmm_settings(takes: Sequence[Take]) -> dict[str, Any]:
    count = len(PHONE_LABELS)
    pairs, instances, rows = np.ones((count, count)), np.ones(count), np.full(count, 0.1**0.5)
    for take, weight in zip(takes, take_weights(takes), strict=True):
        phones = take.phones
        classes = np.array([PHONE_LABELS.index(span.label) for span in phones], int)
        np.add.at(pairs, (classes[:-1], classes[1:]), weight)
        np.add.at(instances, classes, weight)
        np.add.at(rows, classes, weight * np.sqrt([span.end - span.start for span in phones]))

    # How much likelier a phone is after each other one than in general: its general share is in the posteriors.
    np.fill_diagonal(pairs, 0)
    pairs /= pairs.sum(axis=1, keepdims=True)
    moves = (pairs / pairs.mean(axis=0)) ** BIGRAM_POWER
    transitions = STAY * np.eye(count) + (1 - STAY) * moves / moves.sum(axis=1, keepdims=True)

    # Long phones gave more rows to learn from, which would let them swallow short ones.
    fairness = instances / rows
    fairness /= fairness.mean()
    fairness[PHONE_LABELS.index(NONE)] = 1
    return {
        "kind": "hmm",
        "transitions": (transitions * fairness).round(4).tolist(),
        "prior_weight": 0.1,
        "margin": 1.2,
    }
