"""The notes of each syllable, for UltraStar."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import BinaryIO

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.audio.resample import resample
from timbrel.audio.samples import to_mono
from timbrel.errors import TimbrelError
from timbrel.files import StrPath
from timbrel.karaoke.melody import BINS_PER_SEMITONE, PITCHES, SAMPLE_RATE, STEP, pitch_odds
from timbrel.lyrics.alignment import Alignment, Note, TimedSyllable, TimedWord

DOUBTFUL_BELOW = 0.5
_SEMITONES = np.arange(PITCHES[0], PITCHES[-1] + 1).astype(int)
_SHORTEST_NOTE = round(0.16 / STEP)
_NEW_NOTE_COST = 5.0
_VIBRATO_CYCLE, _WIDEST_VIBRATO = round(0.18 / STEP), 3 * BINS_PER_SEMITONE
_LEAST_VOICE = 0.05


def add_notes(
    alignment: Alignment,
    audio: StrPath | BinaryIO | Floats,
    sample_rate: int | None = None,
    *,
    doubtful_below: float = DOUBTFUL_BELOW,
) -> Alignment:
    """`alignment` with notes measured in `audio`, a full mix or a vocal stem. Doubtful notes have no pitch."""
    if not isinstance(audio, np.ndarray):
        samples = read_audio(audio, SAMPLE_RATE)
    elif sample_rate:
        samples = resample(to_mono(audio), sample_rate, SAMPLE_RATE)
    else:
        raise TimbrelError("an array of samples needs its sample_rate")
    syllables = [syllable for word in alignment.words for syllable in _syllables(word)]
    if not syllables:
        return alignment
    notes = iter(find_notes(syllables, _sung_odds(samples, syllables), doubtful_below))

    def with_notes(word: TimedWord) -> TimedWord:
        return replace(word, syllables=tuple(replace(syllable, notes=next(notes)) for syllable in _syllables(word)))

    lines = tuple(replace(line, words=tuple(map(with_notes, line.words))) for line in alignment.lines)
    return replace(alignment, lines=lines)


def _syllables(word: TimedWord) -> tuple[TimedSyllable, ...]:
    return word.syllables or (TimedSyllable(word.text, word.start, word.end),)


def _frames(syllable: TimedSyllable) -> slice:
    first = max(round(syllable.start / STEP), 0)
    return slice(first, max(round(syllable.end / STEP), first + 1))


def _sung_odds(samples: Floats, syllables: Sequence[TimedSyllable]) -> Floats:
    """`pitch_odds` for the whole song, worked out only for the seconds in which something is sung."""
    second = round(1 / STEP)
    is_sung = np.zeros(len(samples) // SAMPLE_RATE + 1, bool)
    for frames in map(_frames, syllables):
        is_sung[frames.start // second : (frames.stop - 1) // second + 1] = True
    odds = np.zeros((len(is_sung) * second, len(PITCHES)), np.float32)
    for first, last in second * np.flatnonzero(np.diff(is_sung, prepend=False, append=False)).reshape(-1, 2):
        odds[first:last] = pitch_odds(samples, first, last - first)
    return odds


def find_notes(syllables: Sequence[TimedSyllable], odds: Floats, doubtful_below: float) -> list[tuple[Note, ...]]:
    odds = odds.copy()
    for frames in map(_frames, syllables):
        _flatten_vibrato(odds[frames])
    # A band need not be tuned to A = 440 Hz.
    tuning = np.angle(odds.sum(axis=0) @ np.exp(2j * np.pi * PITCHES)) / (2 * np.pi)
    distances = (PITCHES[:, None] - tuning - _SEMITONES).astype(np.float32)
    near, loosely_near = (odds @ np.exp(-0.5 * (distances / width) ** 2) for width in (0.5, 0.8))
    prior = _key_and_range(odds @ np.exp(-0.5 * (distances / 0.25) ** 2))

    found = []
    for syllable in syllables:
        frames = _frames(syllable)
        cuts = _cuts(loosely_near[frames] * prior**0.3)
        notes: list[Note] = []
        for first, last in pairwise([0, *cuts, frames.stop - frames.start]):
            pitch = _pitch(near[frames][first:last], float(odds[frames][first:last].sum()), prior, doubtful_below)
            start = (frames.start + first) * STEP if notes else syllable.start
            if not notes or (pitch is not None and notes[-1].pitch not in (pitch, None)):
                notes[-1:] = [*(replace(note, end=start) for note in notes[-1:]), Note(start, syllable.end, pitch)]
            elif notes[-1].pitch is None:
                notes[-1] = replace(notes[-1], pitch=pitch)
        found.append(tuple(notes))
    return found


def _flatten_vibrato(odds: Floats) -> None:
    """Move each frame of a held syllable to the mean pitch of the vibrato cycle around it, in place."""
    if len(odds) < 2 * _VIBRATO_CYCLE:
        return
    track = odds.argmax(axis=1)
    cycles = np.lib.stride_tricks.sliding_window_view(track, _VIBRATO_CYCLE)
    cycles = np.pad(cycles, ((_VIBRATO_CYCLE // 2,) * 2, (0, 0)), "edge")
    shifts = np.where(np.ptp(cycles, axis=1) <= _WIDEST_VIBRATO, np.round(track - cycles.mean(axis=1)), 0).astype(int)
    odds[:] = np.take_along_axis(odds, (np.arange(len(PITCHES)) + shifts[:, None]) % len(PITCHES), axis=1)


def _key_and_range(heard: Floats) -> Floats:
    """How much the song uses each semitone, up to 1: a note between two is likelier the one that is in the key."""
    use = heard.sum(axis=0) + 1e-9
    key = np.bincount(_SEMITONES % 12, use)[_SEMITONES % 12]
    reach = np.exp(-0.5 * ((_SEMITONES[:, None] - _SEMITONES) / 4) ** 2) @ use
    return ((key / key.max() + 0.05) * (reach / reach.max() + 0.05)) ** 0.5


def _cuts(near: Floats) -> list[int]:
    """The frames at which a syllable moves to a new note. Vibrato and slides are too brief to pay for one."""
    if len(near) < 2 * _SHORTEST_NOTE:
        return []
    # The longer the syllable, the more a note must last to be worth showing.
    shortest = min(max(len(near) // 10, _SHORTEST_NOTE), 3 * _SHORTEST_NOTE)
    cost = _NEW_NOTE_COST * (shortest / _SHORTEST_NOTE) ** 2
    totals = np.cumsum(np.log(np.pad(near, ((1, 0), (0, 0))) + 0.1), axis=0)
    best, previous = np.full(len(totals), -np.inf), np.zeros(len(totals), int)
    best[0] = 0
    # For each semitone, the best place so far at which a note of it could have begun.
    opening, opened_at = np.full(near.shape[1], -np.inf), np.zeros(near.shape[1], int)
    for end in range(shortest, len(totals)):
        start = end - shortest
        offer = best[start] - totals[start] - cost
        opened_at[offer > opening] = start
        opening = np.maximum(opening, offer)
        semitone = (opening + totals[end]).argmax()
        best[end], previous[end] = opening[semitone] + totals[end, semitone], opened_at[semitone]
    cuts = [len(near)]
    while cuts[-1]:
        cuts.append(int(previous[cuts[-1]]))
    return cuts[-2:0:-1]


def _pitch(near: Floats, voice: float, prior: Floats, doubtful_below: float) -> int | None:
    if voice <= _LEAST_VOICE * len(near):
        return None
    # Singers slide into a note, so its later frames say more.
    scores = np.linspace(0.5, 1.5, len(near)) @ near * prior
    best = scores.argmax()
    # Games ignore the octave, so only other names count as rivals.
    share = (scores[_SEMITONES[best] % 12 == _SEMITONES % 12] ** 2).sum() / (scores**2).sum()
    return int(_SEMITONES[best]) if share >= doubtful_below else None
