"""Seeded ways to divide rows into training and test sets."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from timbrel.arrays import Ints

Fold = tuple[Ints, Ints]  # training rows, test rows


def _fold(held: np.ndarray) -> Fold:
    return np.flatnonzero(~held), np.flatnonzero(held)


def _places(labels: Ints, rng: np.random.Generator) -> Ints:
    """Each row's place in a random order that keeps each class together."""
    return np.lexsort((rng.random(len(labels)), labels)).argsort()


def random_split(labels: Ints, share: float, rng: np.random.Generator) -> Fold:
    """Test on about `share` of each class."""
    counts = np.bincount(labels)
    place_in_class = _places(labels, rng) - (np.cumsum(counts) - counts)[labels]
    return _fold(place_in_class < np.maximum(np.round(share * counts), 1)[labels])


def source_split(labels: Ints, sources: Ints, share: float, rng: np.random.Generator) -> Fold:
    """Test on whole sources, about `share` of each class. No class loses its last training source."""
    counts = np.zeros((sources.max() + 1, labels.max() + 1), int)
    np.add.at(counts, (sources, labels), 1)
    totals, held, chosen = counts.sum(axis=0), np.zeros(counts.shape[1], int), []
    for source in rng.permutation(len(counts)):
        present = counts[source] > 0
        # The last source to be taken overshoots, so stop a little short.
        wanted = held[present].sum() < 0.75 * share * totals[present].sum()
        if wanted and (held + counts[source] < totals)[present].all():
            held += counts[source]
            chosen.append(source)
    return _fold(np.isin(sources, chosen))


def inner_folds(labels: Ints, sources: Ints | None, count: int, seed: int) -> list[Fold]:
    """Stratified folds that keep each source on one side, if there are enough sources for that."""
    if sources is not None and len(np.unique(sources)) >= count:
        with warnings.catch_warnings(action="ignore"):  # a class that is too small for every fold does no harm
            folds = list(StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(labels, labels, sources))
        if all(len(test) and len(np.unique(labels[train])) > 1 for train, test in folds):
            return folds
    turns = _places(labels, np.random.default_rng(seed)) % count
    return [_fold(turns == turn) for turn in range(count)]


def even_sample(labels: Ints, sources: Ints, size: int, rng: np.random.Generator, *, floor: int = 0) -> Ints:
    """About `size` sorted rows: the same share of every class and source, but `floor` of a class that has as many."""
    if len(labels) <= size:
        return np.arange(len(labels))
    order = np.lexsort((rng.random(len(labels)), sources))
    kept = []
    for label in np.unique(labels):
        rows = order[labels[order] == label]
        count = min(max(len(rows) * size // len(labels), floor, 1), len(rows))
        kept.append(rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)])
    return np.sort(np.concatenate(kept))
