"""Finding each word's frames: the search, and what is done about the words that it leaves out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from timbrel.lyrics.evidence import Evidence
from timbrel.lyrics.graph import Phrase, Slot
from timbrel.lyrics.passages import gap_choice, passage
from timbrel.lyrics.search import Passage, Route, Search


@dataclass(frozen=True, slots=True)
class Spot:
    """Where a word's phones start and its last one ends. A word with no `edges` found no room."""

    slot: Slot
    columns: tuple[int, ...]
    edges: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Placed:
    """A phrase that was not `heard` stands at the best place between its neighbours, if there is any."""

    phrase: Phrase
    spots: tuple[Spot, ...]
    heard: bool

    @property
    def span(self) -> tuple[int, int] | None:
        edges = [spot.edges for spot in self.spots if spot.edges]
        return (edges[0][0], edges[-1][-1]) if edges else None


def new_search(evidence: Evidence) -> Search:
    return Search(evidence.scores, evidence.voice, 0.25 * np.maximum(evidence.best, 0))


def gain(evidence: Evidence, one: Placed) -> float:
    """How much better its phones explain their frames than the background does."""
    return sum(
        float(evidence.scores[column, start:end].sum())
        for spot in one.spots
        for column, (start, end) in zip(spot.columns, pairwise(spot.edges), strict=False)
    )


def place(search: Search, phrases: Sequence[Phrase], start: int = 0, end: int | None = None) -> list[Placed]:
    routes = search.best_routes([passage(phrase) for phrase in phrases], start, end)
    return list(map(placed_by, phrases, routes, strict=True))


def placed_by(phrase: Phrase, route: Route) -> Placed:
    if route is None:
        return Placed(phrase, tuple(Spot(slot, slot.pronunciations[0]) for slot in phrase.slots), False)
    spots = tuple(
        Spot(slot, slot.pronunciations[branch], edges) if len(edges) > 1 else Spot(slot, slot.pronunciations[0])
        for slot, (branch, edges) in zip(phrase.slots, route[::2], strict=True)
    )
    return Placed(phrase, spots, any(spot.edges for spot in spots))


def place_around_pins(search: Search, phrases: Sequence[Phrase], pins: Mapping[int, int], frames: int) -> list[Placed]:
    """`pins` gives the frames at which some words start, counted over `phrases`. Each stretch is searched alone."""
    stretches: list[list[Phrase]] = [[]]
    count = 0
    for phrase in phrases:
        cuts = [place for place in range(len(phrase.slots)) if count + place in pins]
        for first, last in pairwise(sorted({0, *cuts, len(phrase.slots)})):
            if first in cuts:
                stretches.append([])
            stretches[-1].append(replace(phrase, slots=phrase.slots[first:last], repeat=False, guide=None))
        count += len(phrase.slots)

    edges = [0, *(pins[index] for index in sorted(pins)), frames]
    placed: list[Placed] = []
    for number, (stretch, (start, end)) in enumerate(zip(stretches, pairwise(edges), strict=True)):
        passages = [passage(phrase) for phrase in stretch]
        if closed := number < len(pins):
            passages.append(Passage(gap_choice(stretches[number + 1][0].slots[0].gap), (), math.inf))
        routes = search.best_routes(passages, start, end, pinned=number > 0, closed=closed)
        placed += fill_skipped(search, list(map(placed_by, stretch, routes, strict=False)), start, end)
    return placed


def fill_skipped(search: Search, placed: Sequence[Placed], start: int, end: int) -> list[Placed]:
    """Give each run of skipped phrases its best place between its neighbours: a faint line is often there."""
    runs = [list(run) for _, run in groupby(placed, key=lambda one: one.span is None)]
    for number, run in enumerate(runs):
        if run[0].span is None:
            before = runs[number - 1][-1].span if number else None
            after = runs[number + 1][0].span if number + 1 < len(runs) else None
            passages = [replace(passage(one.phrase), skip=math.inf) for one in run]
            routes = search.best_routes(passages, before[1] if before else start, after[0] if after else end)
            run[:] = [
                replace(placed_by(one.phrase, route), heard=False) for one, route in zip(run, routes, strict=True)
            ]
    return [one for run in runs for one in run]
