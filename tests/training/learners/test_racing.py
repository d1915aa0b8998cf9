from collections import Counter

import numpy as np
import pytest

from timbrel_training.learners.racing import race
from timbrel_training.learners.resampling import inner_folds

LABELS = np.arange(2000) % 2
FOLDS = inner_folds(LABELS, None, 5, 0)


def run(mistakes):
    """Race settings that err on the given rows. Returns the winner, its error, and the folds that each one ran."""
    asked = Counter()

    def predict(fold, settings):
        asked.update(settings)
        return [(LABELS ^ mistakes[setting])[fold[1]] for setting in settings]

    return *race(predict, range(len(mistakes)), FOLDS, LABELS), asked


@pytest.mark.parametrize("seed", range(20))
def test_the_winner_is_that_of_the_whole_grid(seed):
    rng = np.random.default_rng(seed)
    mistakes = rng.random((30, len(LABELS))) < rng.uniform(0.2, 0.5, (30, 1))
    winner, error, asked = run(mistakes)
    assert (winner, error) == (mistakes.mean(axis=1).argmin(), mistakes.mean(axis=1).min())
    assert asked.total() < 0.8 * 30 * len(FOLDS)


def test_a_hopeless_setting_runs_one_fold_and_a_tie_goes_to_the_earlier():
    good = np.arange(len(LABELS)) % 10 == 0
    assert run([~good, good, good]) == (1, 0.1, {0: 1, 1: 5, 2: 5})


def test_a_setting_that_starts_a_little_behind_can_still_win():
    slow_start, slow_finish = np.zeros((2, len(LABELS)), bool)
    slow_start[FOLDS[0][1][:8]] = slow_finish[FOLDS[-1][1][:9]] = True
    assert run([slow_finish, slow_start])[0] == 1
