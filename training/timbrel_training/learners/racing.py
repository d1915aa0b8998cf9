"""Cross-validate many settings, and stop spending time on those that have plainly lost."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from timbrel.arrays import Ints
from timbrel_training.learners.resampling import Fold

DROP_DEVIATIONS = 3  # a setting as good as the leader falls this far behind about once in 700 comparisons


def race[T](
    predict: Callable[[Fold, list[T]], list[Ints]], settings: Sequence[T], folds: Sequence[Fold], labels: Ints
) -> tuple[T, float]:
    """The setting with the fewest errors over `folds`, and its error rate. A tie goes to the earlier one.

    After each fold, McNemar's statistic on the rows so far drops the settings that trail the leader. An SVM's worst
    settings are also its slowest.
    """
    running, wrong = list(settings), np.empty((len(settings), 0), bool)
    for fold in folds:
        wrong = np.hstack([wrong, np.not_equal(predict(fold, running), labels[fold[1]])])
        errors = wrong.sum(axis=1)
        disputed = (wrong != wrong[errors.argmin()]).sum(axis=1)
        close = errors - errors.min() <= DROP_DEVIATIONS * np.sqrt(disputed)
        running, wrong = list(compress(running, close)), wrong[close]
    rates = wrong.mean(axis=1)
    return running[rates.argmin()], float(rates.min())
