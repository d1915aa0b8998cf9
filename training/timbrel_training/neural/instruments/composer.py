"""Scores for made-up playing: melodies, chords, strumming and drum patterns, from one instrument's tones."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from timbrel_training.neural.instruments.material import Sound

PHRASE_SECONDS = 4.5
NOTE_SECONDS = 1.8
STRUCK = {"piano", "guitar", "bass", "drums"}
# label: (share of the notes that have vibrato, its greatest depth in semitones)
VIBRATO = {
    "violin": (0.7, 0.35),
    "cello": (0.7, 0.35),
    "voice": (0.8, 0.9),
    "flute": (0.5, 0.12),
    "saxophone": (0.4, 0.25),
    "trumpet": (0.3, 0.15),
    "trombone": (0.15, 0.15),
    "clarinet": (0.1, 0.08),
    "guitar": (0.1, 0.3),
}
GLIDES = {"violin": 0.3, "cello": 0.3, "voice": 0.8, "trombone": 0.25, "saxophone": 0.15, "guitar": 0.08, "bass": 0.1}
CHORDS = {"piano": 0.85, "guitar": 0.65, "organ": 0.8, "violin": 0.1, "cello": 0.06}
CHORD_SHAPES = ((0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 3, 7, 10), (0, 7), (0, 5, 7), (0, 4, 7, 11), (0, 3, 6, 9))
MELODY_STEPS = (0, 1, 1, 2, 2, 2, 2, 3, 4, 5, 7, 12)


class Note(NamedTuple):
    """Times are seconds, pitches semitones."""

    tone: int  # which recording
    start: float
    length: float
    shift: float = 0.0
    gain: float = 1.0
    skip: float = 0.0  # how much of the recording's attack to leave out
    attack: float = 0.001
    release: float = 0.05
    glide: float = 0.0  # how far off pitch the note starts
    vibrato: float = 0.0
    tremolo: float = 0.0
    rate: float = 5.5  # of vibrato and tremolo, in hertz
    swell: float = 0.0  # decibels a second


class Player:
    """One instrument of one source. `tones` are its recordings by number."""

    def __init__(self, tones: dict[int, Sound], rng: random.Random) -> None:
        self.rng = rng
        self.numbers = list(tones)
        self.label = tones[self.numbers[0]].label
        self.pitches = {number: tone.midi for number, tone in tones.items() if tone.midi is not None}
        self.low, self.high = min(self.pitches.values(), default=0) - 2, max(self.pitches.values(), default=0) + 2
        self.near = {pitch: self._tones_near(pitch) for pitch in range(self.low, self.high + 1)}

    def _tones_near(self, pitch: int) -> list[int]:
        reach = max(3, min((abs(own - pitch) for own in self.pitches.values()), default=0))
        return [number for number, own in self.pitches.items() if abs(own - pitch) <= reach]

    def single(self) -> list[Note]:
        """One note alone."""
        length = self.rng.choice((1.5, self.rng.uniform(0.4, 1.5)))
        if not self.pitches:
            return [Note(self.rng.choice(self.numbers), 0, length, self.rng.uniform(-4, 4))]
        return [self._note(self.rng.randint(self.low, self.high), 0, length)]

    def phrase(self) -> list[Note]:
        if not self.pitches:
            notes = list(self._beat())
        elif self.rng.random() < CHORDS.get(self.label, 0):
            notes = list(self._chords())
            if self.label != "guitar" and self.rng.random() < 0.6:
                notes += self._melody()
        else:
            notes = list(self._melody())
        return [note for note in notes if note.start < PHRASE_SECONDS]

    def _spread(self, low: float, high: float) -> float:
        return low * (high / low) ** self.rng.random()

    def _note(self, pitch: int, start: float, length: float, *, after: int | None = None) -> Note:
        """A note, slurred from the pitch `after` if that is given."""
        rng = self.rng
        pitch = self._in_range(pitch)
        tone = rng.choice(self.near[pitch])
        share, depth = VIBRATO.get(self.label, (0, 0))
        wobble = rng.random() if rng.random() < share else 0
        struck = self.label in STRUCK
        note = Note(
            tone,
            start,
            length,
            shift=pitch - self.pitches[tone] + rng.gauss(0, 0.02 if struck else 0.08),
            gain=10 ** (rng.gauss(0, 3) / 20),
            release=self._spread(0.02, 0.2),
            vibrato=wobble * depth,
            tremolo=wobble * rng.uniform(0, 0.4 if self.label == "flute" else 0.15),
            rate=rng.uniform(4.3, 7),
            swell=rng.uniform(-6, 2) if struck else rng.gauss(0, 1 if self.label == "organ" else 4),
        )
        if after is not None and rng.random() < GLIDES.get(self.label, 0):
            note = note._replace(glide=max(-4, min(4, after - pitch)))
        if struck:
            return note
        if after is not None:
            return note._replace(skip=rng.uniform(0.05, 0.5), attack=rng.uniform(0.015, 0.05), release=0.04)
        if rng.random() < 0.3:  # players differ in how they start a note
            return note._replace(skip=rng.uniform(0, 0.25), attack=self._spread(0.015, 0.25))
        return note

    def _in_range(self, pitch: int) -> int:
        while pitch > self.high:
            pitch -= 12
        while pitch < self.low:
            pitch += 12
        return min(pitch, self.high)

    def _start_pitch(self) -> int:
        return round(self.rng.triangular(self.low, self.high))

    def _melody(self) -> Iterator[Note]:
        rng = self.rng
        beat, legato, pitch = self._spread(0.1, 0.7), rng.choice((0.1, 0.7, 0.95)), self._start_pitch()
        time, after = 0.0, None
        while time < PHRASE_SECONDS:
            gap = min(beat * rng.choice((1, 1, 1, 1, 2, 2, 3, 4)) * rng.uniform(0.9, 1.1), 1.1)
            slurred = rng.random() < legato
            ring = rng.choice((1, 1, 3)) if self.label in ("piano", "guitar") else 1
            yield self._note(pitch, time, gap * (ring if slurred else rng.uniform(0.5, 0.95)), after=after)
            after = pitch if slurred else None
            time += gap + (rng.uniform(0.1, 0.5) if not slurred and rng.random() < 0.1 else 0)
            pitch = self._in_range(pitch + rng.choice(MELODY_STEPS) * rng.choice((-1, 1)))

    def _voicing(self) -> list[int]:
        rng = self.rng
        root = round(rng.triangular(self.low, (self.low + self.high) / 2 + 4))
        shape = rng.choice(CHORD_SHAPES)
        above = [root + step + octave for octave in (0, 12, 24) for step in shape][1:]
        count = 1 if self.label in ("violin", "cello") else rng.randint(1, 5)
        return [root, *sorted(rng.sample(above[: count + 2], count))]

    def _chords(self) -> Iterator[Note]:
        rng = self.rng
        broken = self.label in STRUCK and rng.random() < 0.4
        beat = self._spread(0.1, 0.4) if broken else self._spread(0.2, 1.0)
        strum = rng.uniform(0.004, 0.025) if self.label == "guitar" else 0.003
        ring = rng.uniform(1, 6) if broken else rng.choice((0.6, 1, 1, 1.3))
        time, count, chord = 0.0, 0, self._voicing()
        while time < PHRASE_SECONDS:
            gap = min(beat * rng.choice((1, 1, 1, 2)), 1.2)
            if broken:
                yield self._note(chord[count % len(chord)], time, gap * ring)
            else:
                for place, pitch in enumerate(chord[:: -1 if count % 2 else 1]):
                    yield self._note(pitch, time + place * strum, gap * ring)
            time, count = time + gap * rng.uniform(0.95, 1.05), count + 1
            if rng.random() < (0.15 if broken else 0.5):
                chord = self._voicing()

    def _beat(self) -> Iterator[Note]:
        rng = self.rng
        tick = self._spread(0.09, 0.3)
        for tone in rng.choices(self.numbers, k=rng.randint(2, 6)):
            bar = {rng.randrange(8) for _ in range(rng.choice((1, 2, 2, 3, 8)))}
            shift, level = rng.uniform(-3, 3), rng.uniform(-12, 0)
            for count in range(math.ceil(PHRASE_SECONDS / tick)):
                if count % 8 in bar:
                    start = max(0, count * tick + rng.gauss(0, 0.006))
                    yield Note(tone, start, 1.5, shift + rng.gauss(0, 0.1), 10 ** (rng.gauss(level, 2.5) / 20))


def players(tones: Sequence[Sound], rng: random.Random) -> dict[Player, float]:
    """Every instrument among `tones`, with its share of its label's playing.

    Sources count alike unless they are tiny, and recorded ones together outweigh the sound fonts.
    """
    sources: dict[tuple[str, str], dict[str, dict[str, dict[int, Sound]]]] = {}
    for number, tone in enumerate(tones):
        kinds = sources.setdefault((tone.label, tone.form), {}).setdefault(tone.source, {})
        kinds.setdefault(tone.kind if tone.midi is not None else "", {})[number] = tone
    shares = {}
    for (_, form), group in sources.items():
        sizes = {source: sum(map(len, kinds.values())) for source, kinds in group.items()}
        weights = {source: min(1, math.sqrt(size / 30)) for source, size in sizes.items()}
        total = 1 if form == "font" else min(2, 0.4 + 0.4 * len(group))
        for source, kinds in group.items():
            for own in kinds.values():
                shares[Player(own, rng)] = total * weights[source] / sum(weights.values()) * len(own) / sizes[source]
    return shares
