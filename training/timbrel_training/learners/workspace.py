"""One split of a table, with the work that every learner and every subset of feature groups shares."""

from collections.abc import Sequence

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel_training.learners.resampling import Fold, inner_folds
from timbrel_training.learners.svm import squared_distances
from timbrel_training.learners.tree import sort_columns

Subset = Sequence[str]


def standardize(values: Floats, train: Ints | slice = slice(None)) -> Floats:
    """float32 columns with mean 0 and variance 1 over the training rows. A column that is constant there becomes 0."""
    known = values[train]
    scale = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0, dtype=float), np.inf)
    return ((values - known.mean(axis=0, dtype=float)) / scale).astype(np.float32)


class Workspace:
    """The training rows, then the test rows, standardised on the former. The test labels are withheld."""

    def __init__(self, features: dict[str, Floats], labels: Ints, split: Fold, sources: Ints | None, seed: int) -> None:
        """With `sources`, inner folds keep each source on one side."""
        train, test = split
        self._rows = np.concatenate(split)
        self._features, self._sources = features, None if sources is None else sources[train]
        self.seed = seed
        self.labels = labels[train]
        self.outer: Fold = np.arange(len(train)), len(train) + np.arange(len(test))
        self._standard: dict[str, Floats] = {}
        self._distances: dict[str, Floats] = {}
        self._orders: dict[str, Ints] = {}
        self._folds: dict[int, list[Fold]] = {}

    def folds(self, count: int) -> list[Fold]:
        if count not in self._folds:
            self._folds[count] = inner_folds(self.labels, self._sources, count, self.seed)
        return self._folds[count]

    def rows(self, subset: Subset) -> Floats:
        for name in subset:
            if name not in self._standard:
                self._standard[name] = standardize(self._features[name][self._rows], self.outer[0])
        return np.concatenate([self._standard[name] for name in subset], axis=1)

    def distances(self, subset: Subset) -> Floats:
        """Squared distances add up across groups, so each group's are computed once. Do not write to the result."""
        for name in subset:
            if name not in self._distances:
                self._distances[name] = squared_distances(self.rows([name]))
        first, *others = (self._distances[name] for name in subset)
        total = first + others.pop() if others else first
        for other in others:
            total += other
        return total

    def sorted_columns(self, subset: Subset) -> Ints:
        for name in subset:
            if name not in self._orders:
                self._orders[name] = sort_columns(self.rows([name])[self.outer[0]])
        return np.concatenate([self._orders[name] for name in subset])
