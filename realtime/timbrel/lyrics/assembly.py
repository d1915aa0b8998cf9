"""From frames to an `Alignment` whose times are in order, whatever the search could not place."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.labels import PHONES
from timbrel.lyrics.alignment import Alignment, TimedLine, TimedPhone, TimedWord
from timbrel.lyrics.durations import STEP
from timbrel.lyrics.placing import Placed, Spot
from timbrel.lyrics.text import Lyrics

FRAME_MS = round(1000 * STEP)
SHORTEST_WORD_MS = 10  # the finest time that LRC and ASS can tell apart
LONGEST_GUESS_MS = 80  # for each phone of a word that was not placed
STAMP_EARLY_MS, STAMP_LATE_MS = 4000, 350  # a line keeps a stamp that lies this near its first word


def assemble(
    lyrics: Lyrics,
    placed: Sequence[Placed],
    confidences: Floats,
    *,
    duration: float,
    pins: Mapping[int, float],
    offset: float = 0.0,
) -> Alignment:
    """`pins` are exact starts for some words, and `offset` is added to every time."""
    spots = [spot for one in placed for spot in one.spots]
    turns = [list(group) for _, group in groupby(placed, key=lambda one: one.phrase.turn)]
    line_firsts = [0, *accumulate(sum(len(one.spots) for one in turn) for turn in turns)]
    firsts = [0, *accumulate(len(spot.columns) for spot in spots)]

    # One row for each phone: its start and end in milliseconds.
    times = _phone_times(spots, pins, int(1000 * duration))
    lowest, highest = np.zeros_like(times), np.full_like(times, int(1000 * duration))
    stamps = {}
    for number, turn in enumerate(turns):
        first, last = firsts[line_firsts[number]], firsts[line_firsts[number + 1]] - 1
        if guide := turn[0].phrase.guide:
            stamp = round(1000 * guide[0])
            if -STAMP_LATE_MS <= times[first, 0] - stamp <= STAMP_EARLY_MS and (
                not first or times[first - 1, 0] < stamp + STAMP_LATE_MS
            ):
                stamps[number] = lowest[first, 0] = stamp
                highest[:first] = np.minimum(highest[:first], stamp)
                if times[last, 0] < 1000 * guide[1] < times[last, 1]:
                    highest[last, 1] = round(1000 * guide[1])
    for index, time in pins.items():
        lowest[firsts[index], 0] = highest[firsts[index], 0] = round(1000 * time)
    shortest = np.ones(len(times), int)
    shortest[firsts[:-1]] += np.maximum(SHORTEST_WORD_MS - np.diff(firsts), 0)
    seconds = ((_put_in_order(times, shortest, lowest, highest) + round(1000 * offset)) / 1000).tolist()

    words = [
        TimedWord.from_phones(
            spot.slot.word,
            [TimedPhone(PHONES[column], *seconds[first + place]) for place, column in enumerate(spot.columns)],
            round(confidence, 3),
        )
        for spot, first, confidence in zip(spots, firsts, confidences.tolist(), strict=False)
    ]
    lines = []
    for number, turn in enumerate(turns):
        line, own = lyrics.lines[turn[0].phrase.line], tuple(words[line_firsts[number] : line_firsts[number + 1]])
        start = min(stamps[number] / 1000 + offset, own[0].start) if number in stamps else own[0].start
        lines.append(TimedLine(line.text, start, own[-1].end, own, line.singer, line.section))
    return Alignment(tuple(lines), lyrics.language, round(offset + duration, 3), lyrics.title, lyrics.artist)


def _phone_times(spots: Sequence[Spot], pins: Mapping[int, float], limit: int) -> Ints:
    """Words without a place share the time after the word before them, or before the first word."""
    starts = {index: spot.edges[0] * FRAME_MS for index, spot in enumerate(spots) if spot.edges}
    starts |= {index: round(1000 * time) for index, time in pins.items()}
    rows: list[tuple[int, int]] = []
    index = 0
    while index < len(spots):
        if spots[index].edges:
            edges = [edge * FRAME_MS for edge in spots[index].edges]
            index += 1
        else:
            after = next((later for later in range(index + 1, len(spots)) if later in starts), len(spots))
            phones = sum(len(spot.columns) for spot in spots[index:after])
            end = starts.get(after, limit)
            start = starts.get(index, rows[-1][1] if rows else max(end - phones * LONGEST_GUESS_MS, 0))
            end = min(end, start + phones * LONGEST_GUESS_MS)
            edges = [start + (end - start) * phone // phones for phone in range(phones + 1)]
            index = after
        rows += pairwise(edges)
    return np.array(rows)


def _put_in_order(times: Ints, shortest: Ints, lowest: Ints, highest: Ints) -> Ints:
    """The nearest times in which every phone has some length. Room is taken from what comes before."""
    # Less the least time that must have passed by then, the edges need only never decrease.
    needed = np.cumsum(np.column_stack([np.zeros_like(shortest), shortest]))
    floor = np.maximum.accumulate(lowest.ravel() - needed)
    slack = np.minimum(np.maximum(times.ravel() - needed, floor), highest.ravel() - needed)
    slack = np.maximum(np.minimum.accumulate(slack[::-1])[::-1], 0)
    return (slack + needed).reshape(-1, 2)
