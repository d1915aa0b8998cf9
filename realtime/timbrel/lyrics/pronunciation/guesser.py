"""Guessing an English word's phones from its spelling.

A small network reads the word from right to left. For each letter it sees the letters around it and its own last
choices, and picks a chunk of zero to two phones.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from timbrel.arrays import Ints

WEIGHTS_PATH = Path(__file__).with_name("data") / "guesser.npz"
LETTERS = " 'abcdefghijklmnopqrstuvwxyz"
REACH = 6
HISTORY = 3
_BEAM = 3


def letter_inputs(word: str) -> Ints:
    """Rows of the input table for each letter's window, last letter first: (letters, 2 * REACH + 1)."""
    codes = np.array([LETTERS.index(letter) for letter in " " * REACH + word[::-1] + " " * REACH])
    window = np.arange(2 * REACH + 1)
    return codes[np.arange(len(word))[:, None] + window] + window * len(LETTERS)


def history_inputs(history: Ints, chunk_count: int) -> Ints:
    """Rows of the input table for the last HISTORY chunks chosen."""
    return (2 * REACH + 1) * len(LETTERS) + np.arange(HISTORY) * chunk_count + history


class Guesser:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._chunks = weights["chunks"].tolist()
        self._table, self._hidden, self._hidden_bias, self._output, self._output_bias = (
            weights[name].astype(np.float32) for name in ("table", "hidden", "hidden_bias", "output", "output_bias")
        )

    def __call__(self, word: str) -> tuple[str, ...]:
        """The phones of a word made of LETTERS."""
        paths, scores = np.zeros((1, HISTORY), int), np.zeros(1)
        for window in self._table[letter_inputs(word)].sum(axis=1):
            history = self._table[history_inputs(paths[:, -HISTORY:], len(self._chunks))].sum(axis=1)
            hidden = np.maximum(np.maximum(window + history, 0) @ self._hidden + self._hidden_bias, 0)
            logits = hidden @ self._output + self._output_bias
            logits -= logits.max(axis=1, keepdims=True)
            totals = (logits + (scores - np.log(np.exp(logits).sum(axis=1)))[:, None]).ravel()
            best = np.argsort(-totals)[:_BEAM]
            parents, chunks = np.divmod(best, len(self._chunks))
            paths, scores = np.column_stack([paths[parents], chunks]), totals[best]
        return tuple(" ".join(self._chunks[chunk] for chunk in paths[0, ::-1]).split())


@cache
def shipped_guesser() -> Guesser:
    with np.load(WEIGHTS_PATH) as weights:
        return Guesser(weights)
