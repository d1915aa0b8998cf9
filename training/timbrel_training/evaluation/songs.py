"""Scoring aligning and following against songs with known word times, through the public interface."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

import timbrel
from timbrel.arrays import Floats, Ints
from timbrel.audio.file import FileSource
from timbrel.errors import TimbrelError
from timbrel.events import WordEvent
from timbrel.files import StrPath
from timbrel_training.corpora.songs import Song

TOLERANCE = 0.3  # seconds
CHUNK_SECONDS = 0.02

Move = tuple[float, int]  # the seconds of audio fed so far, and the word that the cursor went to


@dataclass(frozen=True)
class AlignmentScore:
    """The measures of `mir_eval.alignment`, on word starts. Errors are in seconds."""

    within: float
    mean_error: float
    median_error: float
    correct_segments: float
    perceptual: float


@dataclass(frozen=True)
class FollowingScore:
    """The share of words on time, and of sung time on the right line: exactly, and given `TOLERANCE` to turn."""

    on_time: float
    right_line: float
    right_line_in_time: float


def score_starts(reference: ArrayLike, estimate: ArrayLike) -> AlignmentScore:
    true, found = np.asarray(reference, float), np.asarray(estimate, float)
    if true.shape != found.shape:
        raise TimbrelError(f"{len(found)} words were timed, but the reference has {len(true)}")
    errors = abs(found - true)
    overlaps = np.minimum(true[1:], found[1:]) - np.maximum(true[:-1], found[:-1])
    return AlignmentScore(
        float(np.mean(errors <= TOLERANCE)),
        float(errors.mean()),
        float(np.median(errors)),
        float(np.maximum(overlaps, 0).sum() / max(true[-1] - true[0], 1e-9)),
        float(np.mean([_felt_in_time(offset) for offset in found - true])),
    )


def _felt_in_time(offset: float) -> float:
    """The skew-normal that Lizé-Masclef, Vaglio and Moussallam (2021) fitted to karaoke listeners."""
    skew, centre, scale, peak = 1.12244251, -0.22270315, 0.29779424, 1.6857
    z = (offset - centre) / scale
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi) * (1 + math.erf(skew * z / math.sqrt(2))) / scale / peak


def cursor_at(moves: Sequence[Move], times: Floats) -> Ints:
    """The word that the cursor is on at each time; -1 before its first move."""
    indexes = np.array([-1, *(index for _, index in moves)])
    return indexes[np.searchsorted([time for time, _ in moves], times, side="right")]


def score_moves(song: Song, moves: Sequence[Move]) -> FollowingScore:
    """A word is on time if the cursor is before it `TOLERANCE` before its start, and has reached it as long after."""
    starts, words = np.array(song.starts), np.arange(len(song.starts))
    on_time = (cursor_at(moves, starts - TOLERANCE) < words) & (cursor_at(moves, starts + TOLERANCE) >= words)

    times = np.arange(starts[0], max(song.ends), CHUNK_SECONDS)
    sung = np.searchsorted(starts, times, side="right") - 1
    sounding = times < np.array(song.ends)[sung]
    times, sung = times[sounding], sung[sounding]
    lines = np.array([*song.lines, -1])
    right = [lines[cursor_at(moves, times + shift)] == lines[sung] for shift in (0, TOLERANCE, -TOLERANCE)]
    return FollowingScore(float(on_time.mean()), float(right[0].mean()), float(np.any(right, axis=0).mean()))


def score_alignment(song: Song, model: StrPath | None = None) -> AlignmentScore:
    return score_starts(song.starts, [word.start for word in timbrel.align(song.audio, song.lyrics, model=model).words])


def score_following(song: Song, model: StrPath | None = None) -> FollowingScore:
    """Feeds the song in 20 ms chunks. The clock is the audio fed when an event comes out, not the event's time."""
    with FileSource(song.audio) as source:
        audio, rate = np.concatenate(list(source)), source.sample_rate
    follower = timbrel.Follower(song.lyrics, sample_rate=rate, model=model or "phonemes")
    size = round(CHUNK_SECONDS * rate)
    moves = [
        ((first + size) / rate, event.index)
        for first in range(0, len(audio), size)
        for event in follower.feed(audio[first : first + size])
        if isinstance(event, WordEvent)
    ]
    moves += [((len(audio) + size) / rate, event.index) for event in follower.flush() if isinstance(event, WordEvent)]
    return score_moves(song, moves)


def mean_score[Score: (AlignmentScore, FollowingScore)](scores: Iterable[Score]) -> Score:
    """Each song counts once, however many words it has."""
    listed = list(scores)
    return type(listed[0])(*np.mean([astuple(score) for score in listed], axis=0).tolist())


def report_songs(songs: Sequence[Song], model: StrPath | None = None, *, live: bool = False) -> str:
    """A Markdown table of each song's scores and their mean: for `align`, or with `live` for the follower."""
    if live:
        followed = {song.name: score_following(song, model) for song in songs}
        followed["Mean"] = mean_score(followed.values())
        head = ["On time", "Right line", f"Right line, ± {TOLERANCE} s"]
        rows = {name: [f"{share:.1%}" for share in astuple(score)] for name, score in followed.items()}
    else:
        aligned = {song.name: score_alignment(song, model) for song in songs}
        aligned["Mean"] = mean_score(aligned.values())
        head = [f"Within {TOLERANCE} s", "Mean error", "Median error", "Correct segments", "Perceptual"]
        rows = {
            name: [
                f"{score.within:.1%}",
                f"{score.mean_error:.3f} s",
                f"{score.median_error:.3f} s",
                f"{score.correct_segments:.1%}",
                f"{score.perceptual:.3f}",
            ]
            for name, score in aligned.items()
        }
    table = [["Song", *head], ["---"] * (len(head) + 1), *([name, *cells] for name, cells in rows.items())]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)
