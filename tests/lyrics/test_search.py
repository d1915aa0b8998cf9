import math
from itertools import pairwise

import numpy as np
import pytest

from timbrel.lyrics import search
from timbrel.lyrics.durations import Duration, peaked
from timbrel.lyrics.search import Branch, Passage, Search, Sound

FRAMES = 40
BREAK = (Branch(()), Branch((Sound(0, Duration(1, -1.0, endless=True)),)))


def length_score(duration, length):
    if duration.endless:
        return duration.base if length >= duration.shortest else -math.inf
    return duration.table[length] if length < len(duration.table) else -math.inf


def slow_best(scores, passages):
    """The same search, written as plain loops."""

    def through(choice, before):
        results = []
        for sounds, cost in choice:
            reached = [score - cost for score in before]
            for column, duration in sounds:
                reached = [
                    max(reached[a] + length_score(duration, b - a) + scores[column, a:b].sum() for a in range(b + 1))
                    for b in range(FRAMES + 1)
                ]
            results.append(reached)
        return np.max(results, axis=0)

    best = np.zeros(FRAMES + 1)
    for passage in passages:
        reached = best
        for choice in (passage.lead, *passage.choices):
            reached = through(choice, reached)
        best = np.maximum(reached, best - passage.skip)
    return best.max()


def route_score(scores, passages, routes):
    total, end = 0.0, None
    for passage, route in zip(passages, routes, strict=True):
        if route is None:
            total -= passage.skip
            continue
        assert end is None or route[0].edges[0] >= end
        total -= end is not None and route[0].edges[0] > end
        for choice, (branch, edges) in zip(passage.choices, route, strict=True):
            total -= choice[branch].cost
            for (column, duration), (a, b) in zip(choice[branch].sounds, pairwise(edges), strict=True):
                total += length_score(duration, b - a) + scores[column, a:b].sum()
            end = edges[-1]
    return total


@pytest.mark.parametrize("seed", range(8))
def test_finds_the_best_path(seed, monkeypatch):
    monkeypatch.setattr(search, "USUAL_PHRASE_FRAMES", 6)
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(5, FRAMES)).astype(np.float32)
    scores[0] = 0

    def branch():
        sounds = (Sound(rng.integers(1, 5), peaked(int(rng.integers(1, 3)), 4, 12, 1.0, 1.0)) for _ in range(2))
        return Branch(tuple(sounds), float(rng.random()))

    passages = [Passage(BREAK, ((branch(), branch()), (branch(), Branch(()))), float(rng.random())) for _ in range(4)]
    searcher = Search(scores, np.ones(FRAMES), np.zeros(FRAMES))
    best = slow_best(scores, passages)
    assert searcher.best_score(passages) == pytest.approx(best, abs=1e-3)
    assert route_score(scores, passages, searcher.best_routes(passages)) == pytest.approx(best, abs=1e-3)


def test_a_duration_peaks_at_its_usual_length_and_allows_every_length():
    table = peaked(2, 8, 500, 1.5, 0.8).table
    assert table.argmax() == 8
    assert np.isneginf(table[:2]).all()
    assert np.isfinite(table[2:501]).all()
    assert table[40] == pytest.approx(-0.8 * math.log(5) ** 2, abs=0.1)
