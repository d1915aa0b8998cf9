"""Rows of features to learn from, and fair ways to sample and split them."""

from dataclasses import dataclass

import numpy as np

from timbrel.arrays import Floats, Ints

FOLDS = 3


@dataclass(frozen=True)
class Examples:
    rows: Floats
    classes: Ints
    sides: Ints  # rows with the same number are never parted in validation
    kinds: Ints  # finer than the classes, such as a phone's start, middle and end: the projection keeps them apart

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, chosen: np.ndarray) -> Examples:
        return Examples(self.rows[chosen], self.classes[chosen], self.sides[chosen], self.kinds[chosen])


def draw(classes: Ints, count: int, rng: np.random.Generator, power: float = 0.5) -> Ints:
    """The places of about `count` rows, of every class, in shares that follow a power of the classes' sizes."""
    if len(classes) <= count:
        return np.arange(len(classes))
    sizes = np.bincount(classes)
    shares = np.ceil(count * sizes**power / (sizes**power).sum()).astype(int)
    drawn = [rng.permutation(np.flatnonzero(classes == index))[:share] for index, share in enumerate(shares)]
    return np.sort(np.concatenate(drawn))


def assign_folds(classes: Ints, sides: Ints) -> Ints:
    """Each row's fold. Sides go, largest first, to the fold that has least of their classes."""
    _, sides = np.unique(sides, return_inverse=True)
    counts = np.zeros((sides.max() + 1, classes.max() + 1))
    np.add.at(counts, (sides, classes), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    filled = np.zeros((FOLDS, shares.shape[1]))
    folds = np.zeros(len(shares), int)
    for side in np.argsort(-shares.sum(axis=1), kind="stable"):
        folds[side] = (filled @ shares[side] + 1e-9 * filled.sum(axis=1)).argmin()
        filled[folds[side]] += shares[side]
    return folds[sides]
