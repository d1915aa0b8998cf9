"""Classification trees as R's rpart grows and prunes them, on columns that are sorted once and shared by many fits."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from timbrel.arrays import Floats, Ints

MIN_SPLIT = 20
MIN_LEAF = 7
MAX_DEPTH = 30


@njit(cache=True, error_model="numpy", nogil=True)
def _best_split(columns: Floats, order: Ints, labels: Ints, counts: Ints, start: int, stop: int) -> tuple[int, int]:
    """The column, and the first position of the right side, that leave the least Gini impurity; -1 if none helps."""
    size, squares = stop - start, (counts * counts).sum()
    best, best_column, best_position = squares / size + 1e-9, -1, -1
    left = np.empty_like(counts)
    for column in range(len(order)):
        rows, values = order[column, start:stop], columns[column]
        left[:] = 0
        left_squares, right_squares = 0, squares
        for taken in range(1, size - MIN_LEAF + 1):
            label = labels[rows[taken - 1]]
            seen = left[label]
            left[label] = seen + 1
            left_squares += 2 * seen + 1
            right_squares -= 2 * (counts[label] - seen) - 1
            purity, scale = left_squares * (size - taken) + right_squares * taken, taken * (size - taken)
            if purity > best * scale and taken >= MIN_LEAF and values[rows[taken - 1]] < values[rows[taken]]:
                best, best_column, best_position = purity / scale + 1e-9, column, start + taken
    return best_column, best_position


@njit(cache=True, nogil=True)
def _partition(order: Ints, start: int, middle: int, stop: int, column: int) -> None:
    """Move the left side's rows to the front in every column, keeping both sides sorted."""
    goes_left = np.zeros(order.shape[1], np.uint8)
    for row in order[column, start:middle]:
        goes_left[row] = 1
    right = np.empty(stop - start, order.dtype)
    for other in range(len(order)):
        rows, lefts = order[other, start:stop], 0
        for t in range(len(rows)):
            row = rows[t]
            rows[lefts] = right[t - lefts] = row
            lefts += goes_left[row]
        for t in range(len(rows) - lefts):
            rows[lefts + t] = right[t]


@dataclass
class Tree:
    label: int
    errors: int  # on this node's training rows, were it a leaf
    column: int = -1
    threshold: float = 0.0
    children: tuple[Tree, Tree] | None = None

    def predict(self, rows: Floats, cp: float) -> Ints:
        """Labels from the tree without the subtrees that save at most `cp` of the root's errors per split."""
        return self._pruned(cp * self.errors)[0]._labels(rows)

    def _pruned(self, price: float) -> tuple[Tree, float]:
        if self.children:
            (left, left_cost), (right, right_cost) = (child._pruned(price) for child in self.children)
            if (cost := left_cost + right_cost + price) < self.errors:
                return Tree(self.label, self.errors, self.column, self.threshold, (left, right)), cost
        return Tree(self.label, self.errors), self.errors

    def _labels(self, rows: Floats) -> Ints:
        if not self.children:
            return np.full(len(rows), self.label)
        left, right = (child._labels(rows) for child in self.children)
        return np.where(rows[:, self.column] <= self.threshold, left, right)


def sort_columns(rows: Floats) -> Ints:
    """`(columns, rows)`: the rows in rising order of each column."""
    return np.ascontiguousarray(rows.T).argsort(axis=1).astype(np.uint32)


def grow_tree(rows: Floats, labels: Ints, cp: float, order: Ints | None = None) -> Tree:
    """A tree that serves `cp` and any larger one. `order`, from `sort_columns`, is overwritten."""
    columns = np.ascontiguousarray(rows.T, np.float32)
    order = sort_columns(rows) if order is None else order
    labels = labels.astype(np.uint32)
    price = cp * (len(labels) - np.bincount(labels).max())

    def grow(start: int, stop: int, depth: int) -> Tree:
        counts = np.bincount(labels[order[0, start:stop]])
        node = Tree(int(counts.argmax()), int(stop - start - counts.max()))
        if stop - start >= MIN_SPLIT and depth < MAX_DEPTH and node.errors > price:
            node.column, middle = _best_split(columns, order, labels, counts, start, stop)
            if node.column >= 0:
                node.threshold = columns[node.column, order[node.column, middle - 1 : middle + 1]].mean(dtype=float)
                _partition(order, start, middle, stop, node.column)
                node.children = grow(start, middle, depth + 1), grow(middle, stop, depth + 1)
        return node

    return grow(0, len(labels), 0)
