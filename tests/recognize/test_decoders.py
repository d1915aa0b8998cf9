from itertools import product

import numpy as np
import pytest

from timbrel import TimbrelError
from timbrel.recognize.decoder import new_decoder
from timbrel.recognize.metadata import ModelInfo

PRIORS = np.array([0.2, 0.3, 0.5])


def decoder(**settings):
    return new_decoder(ModelInfo("phonemes", ["a", "b", "none"], list(PRIORS), ["waveform"], 0.02, decoder=settings))


def heard(decoder, *runs):
    rows = np.array([row for row, count in runs for _ in range(count)], np.float32)
    return [(event.time, event.label) for event in decoder.decode(rows)]


def test_the_hmm_sums_over_every_path():
    rng = np.random.default_rng(0)
    transitions, posteriors = rng.dirichlet(np.ones(3), 3), rng.dirichlet(np.ones(3), 5)
    emissions = (posteriors / PRIORS**0.6) ** 0.8
    expected = np.zeros(3)
    for path in product(range(3), repeat=6):
        expected[path[-1]] += np.prod([transitions[path[t], path[t + 1]] * emissions[t, path[t + 1]] for t in range(5)])
    hmm = decoder(kind="hmm", transitions=transitions.tolist(), prior_weight=0.6, scale=0.8)
    hmm.decode(posteriors.astype(np.float32))
    np.testing.assert_allclose(hmm.scores, expected / expected.sum(), atol=1e-4)


def test_the_hmm_rides_over_a_blip():
    runs = ([0.9, 0.05, 0.05], 10), ([0.3, 0.6, 0.1], 1), ([0.9, 0.05, 0.05], 9), ([0, 1, 0], 5)
    assert heard(decoder(kind="hmm"), *runs) == [(0, "a"), (0.4, "b")]


def test_the_vote_answers_at_once_and_outlasts_a_vague_tail():
    runs = ([0, 0, 1], 5), ([0.4, 0.6, 0], 9), ([0.99, 0.01, 0], 30), ([0.4, 0.6, 0], 30), ([0, 0, 1], 50)
    events = heard(decoder(kind="vote"), *runs, ([0.05, 0.95, 0], 1))
    assert events == [(0, "none"), (0.1, "b"), (0.28, "a"), (1.48, "none"), (2.48, "b")]


@pytest.mark.parametrize(("settings", "cause"), [({"kind": "beam"}, "upgrade"), ({"stay": "long"}, "damaged")])
def test_wrong_settings_are_refused(settings, cause):
    with pytest.raises(TimbrelError, match=cause):
        decoder(**settings)
