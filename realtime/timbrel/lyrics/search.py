"""The best path through a song: a Viterbi search with explicit durations.

It takes one sound at a time and all frames at once. The state between two sounds is one vector, the best score
of having come this far by each frame, so a song costs some thousand vector steps, not a Python loop over frames.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from timbrel.arrays import Floats
from timbrel.lyrics.durations import Duration

# The search sees this much singing at once, which bounds its time and memory on long recordings.
WINDOW_VOICED_FRAMES = 15_000
USUAL_PHRASE_FRAMES = 750  # the way back is first sought in this many


class Sound(NamedTuple):
    column: int
    duration: Duration


class Branch(NamedTuple):
    """Sounds in a row. With none, it is a way past."""

    sounds: tuple[Sound, ...]
    cost: float = 0.0


Choice = tuple[Branch, ...]


@dataclass(frozen=True)
class Passage:
    """A `lead` that may take any time, then `choices` in a row. For `skip`, all of it may be left out.

    `guide` is a span of frames that the choices should start at, if `opens`, and end in.
    """

    lead: Choice
    choices: tuple[Choice, ...]
    skip: float
    guide: tuple[float, float] | None = None
    opens: bool = True


class Taken(NamedTuple):
    """The branch of a choice that the path took, and the frames at which its sounds start and the last one ends."""

    branch: int
    edges: tuple[int, ...]


Route = list[Taken] | None  # one for each choice of a passage; None if it was skipped
_Trail = list[list[Floats]]  # for each branch, what each of its sounds started from


class _Checkpoint(NamedTuple):
    offset: int
    scores: Floats


class Search:
    """`scores` is `(columns, frames)`, against a background that scores 0, and `voice` is 0 to 1 by frame.

    `expected` is roughly what each frame gains on the right path: it tells where a long search has got to.
    """

    def __init__(self, scores: Floats, voice: Floats, expected: Floats) -> None:
        self._frames = scores.shape[1]
        self._scores = scores
        self._voice = np.concatenate([[0], np.cumsum(voice, dtype=float)])
        self._expected = np.concatenate([[0], np.cumsum(expected, dtype=float)])
        self._summed = (0, -1)
        self._sums = np.empty(0)

    def best_score(self, passages: Sequence[Passage], start: int = 0, end: int | None = None) -> float:
        return float(self._forward(passages, start, self._frames if end is None else end, False)[-1].scores.max())

    def best_routes(
        self,
        passages: Sequence[Passage],
        start: int = 0,
        end: int | None = None,
        *,
        pinned: bool = False,
        closed: bool = False,
    ) -> list[Route]:
        """Fit `passages` between two frames; if they cannot fit, all are skipped.

        If `pinned`, the first one's choices begin exactly at `start`. If `closed`, the last one ends at `end`.
        """
        end = self._frames if end is None else end
        checkpoints = self._forward(passages, start, end, pinned)
        offset, scores = checkpoints[-1]
        frame = end if closed and end < offset + len(scores) else offset + int(scores.argmax())
        if not np.isfinite(scores[frame - offset]):
            return [None] * len(passages)
        routes = []
        for number in reversed(range(len(passages))):
            before, after = checkpoints[number : number + 2]
            route, frame = self._trace(passages[number], before, after, frame, pinned and not number)
            routes.append(route)
        return routes[::-1]

    def _forward(self, passages: Sequence[Passage], start: int, end: int, pinned: bool) -> list[_Checkpoint]:
        scores = np.zeros(self._window_end(start, end) - start + 1, np.float32)
        if pinned:
            scores[1:] = -np.inf
        checkpoints = [_Checkpoint(start, scores)]
        for number, passage in enumerate(passages):
            offset, before = self._slide(checkpoints[-1], end) if number else checkpoints[0]
            fixed = pinned and not number
            sums = self._sums_over(offset, len(before))
            scores = before if fixed else self._enter(passage, before, sums, offset)
            for choice in passage.choices:
                scores = _advance(choice, scores, sums)
            scores = scores + _late_ends(passage, offset, len(scores))
            checkpoints.append(_Checkpoint(offset, scores if fixed else np.maximum(scores, before - passage.skip)))
        return checkpoints

    def _window_end(self, start: int, end: int) -> int:
        return min(int(np.searchsorted(self._voice, self._voice[start] + WINDOW_VOICED_FRAMES)), end)

    def _slide(self, checkpoint: _Checkpoint, end: int) -> _Checkpoint:
        """Move the window on once the path has used up its first part."""
        offset, scores = checkpoint
        if offset + len(scores) > end:
            return checkpoint
        reached = offset + int((scores - self._expected[offset : offset + len(scores)]).argmax())
        if self._voice[reached] - self._voice[offset] < 0.3 * WINDOW_VOICED_FRAMES:
            return checkpoint
        start = int(np.searchsorted(self._voice, self._voice[reached] - 0.2 * WINDOW_VOICED_FRAMES))
        return _Checkpoint(start, _moved(checkpoint, start, self._window_end(start, end) - start + 1))

    def _sums_over(self, offset: int, size: int) -> Floats:
        """Running sums of the scores, begun afresh in each window so that float32 stays exact enough."""
        if self._summed != (offset, size):
            self._sums = np.zeros((len(self._scores), size), np.float32)
            self._sums[:, 1:] = np.cumsum(self._scores[:, offset : offset + size - 1], axis=1, dtype=float)
            self._summed = (offset, size)
        return self._sums

    @staticmethod
    def _enter(passage: Passage, before: Floats, sums: Floats, offset: int, trail: _Trail | None = None) -> Floats:
        return _advance(passage.lead, before, sums, trail) + _stray_starts(passage, offset, len(before))

    def _trace(
        self, passage: Passage, before: _Checkpoint, after: _Checkpoint, frame: int, fixed: bool
    ) -> tuple[Route, int]:
        """Redo one passage, keeping every step, and walk back through it from `frame`."""
        offset, end = after.offset, frame - after.offset
        scores = _moved(before, offset, end + 1)
        if not fixed and after.scores[end] <= scores[end] - passage.skip:
            return None, frame
        sums = self._sums_over(offset, len(after.scores))[:, : end + 1]
        lead_trail: _Trail = []
        entries = scores if fixed else self._enter(passage, scores, sums, offset, lead_trail)
        goal = after.scores[end] - _late_ends(passage, frame, 1)
        for first in (max(end - USUAL_PHRASE_FRAMES, 0), 0):
            trails: list[_Trail] = [[] for _ in passage.choices]
            scores = entries[first:]
            for choice, trail in zip(passage.choices, trails, strict=True):
                scores = _advance(choice, scores, sums[:, first:], trail)
            if not first or scores[-1] >= goal - 0.01:
                break
        route = []
        for choice, trail in zip(passage.choices[::-1], trails[::-1], strict=True):
            branch, edges = _retreat(choice, trail, end - first)
            route.append(Taken(branch, tuple(offset + first + edge for edge in edges)))
            end = first + edges[0]
        if not fixed:
            end = _retreat(passage.lead, lead_trail, end).edges[0]
        return route[::-1], offset + end


def _moved(checkpoint: _Checkpoint, offset: int, size: int) -> Floats:
    """A checkpoint's scores in another window."""
    scores = np.full(size, -np.inf, np.float32)
    kept = checkpoint.scores[offset - checkpoint.offset :][:size]
    scores[: len(kept)] = kept
    return scores


def _advance(choice: Choice, scores: Floats, sums: Floats, trail: _Trail | None = None) -> Floats:
    best = None
    for sounds, cost in choice:
        reached = scores - cost if cost else scores
        steps = []
        for column, duration in sounds:
            steps.append(reached - sums[column])
            reached = duration.stretch(steps[-1])
            reached += sums[column]
        best = reached if best is None else np.maximum(best, reached)
        if trail is not None:
            trail.append([*steps, reached])
    assert best is not None
    return best


def _retreat(choice: Choice, trail: _Trail, end: int) -> Taken:
    branch = max(range(len(choice)), key=lambda number: trail[number][-1][end])
    edges = [end]
    for sound, starts in reversed(list(zip(choice[branch].sounds, trail[branch], strict=False))):
        edges.append(sound.duration.best_start(starts, edges[-1]))
    return Taken(branch, tuple(edges[::-1]))


# A guide's cost for each frame off, and the most it can cost: a wrong stamp must not overrule clear singing.
GUIDE_SLOPE = 0.4
GUIDE_SLOPE_AFTER = 0.05  # stamps are often set early, so that the line can be read
GUIDE_MOST = 25.0


def _stray_starts(passage: Passage, offset: int, size: int) -> Floats | float:
    if passage.guide is None:
        return 0.0
    late = np.arange(offset, offset + size, dtype=np.float32) - passage.guide[0]
    return -np.minimum(np.maximum(-GUIDE_SLOPE * late, GUIDE_SLOPE_AFTER * passage.opens * late), GUIDE_MOST)


def _late_ends(passage: Passage, offset: int, size: int) -> Floats | float:
    if passage.guide is None:
        return 0.0
    late = np.arange(offset, offset + size, dtype=np.float32) - passage.guide[1]
    return -np.clip(GUIDE_SLOPE * late, 0, GUIDE_MOST)
