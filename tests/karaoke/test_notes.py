"""UltraStar's notes, on a synthetic singer."""

import numpy as np
import pytest

from support.singer import RATE, Recording, chords, held
from support.timed_lyrics import timed_line
from timbrel import Alignment
from timbrel.karaoke.notes import add_notes

pytestmark = pytest.mark.needs("espeak-ng")

HOME = Alignment((timed_line("home", 1, step=4),))


def pitches(alignment):
    return [note.pitch for syllable in alignment.syllables for note in syllable.notes]


@pytest.mark.parametrize("band", [0, 1], ids=["alone", "over chords"])
def test_a_melisma_is_one_syllable_and_two_holds(tmp_path, band):
    Recording(6).add(0, band * chords(6)).add(1, held("home", 4)).save(tmp_path / "song.wav")
    Alignment(HOME.lines, audio=str(tmp_path / "song.wav")).save(tmp_path / "song.txt")
    rows = [row.split() for row in (tmp_path / "song.txt").read_text().splitlines() if row[0] in ":F"]
    assert [row[3:] for row in rows] == [["-5", "home"], ["-1", "~"], ["-3", "~"]]


@pytest.mark.parametrize("hertz", [98, 220, 440, 784])
@pytest.mark.parametrize("depth", [0, 0.5, 1])
def test_vibrato_is_one_note(hertz, depth):
    time = np.arange(6 * 44100) / 44100
    phase = 2 * np.pi * np.cumsum(hertz * 2 ** (depth * np.sin(2 * np.pi * 5.5 * time) / 12)) / 44100
    voice = 0.1 * sum(np.sin(k * phase) / k for k in range(1, 12))
    assert pitches(add_notes(HOME, voice, 44100)) == [round(69 + 12 * np.log2(hertz / 440))]


@pytest.mark.parametrize("audio", [np.zeros(6 * RATE), np.random.default_rng(0).normal(0, 0.1, 6 * RATE), np.zeros(99)])
def test_a_note_that_is_not_heard_has_no_pitch(audio):
    assert add_notes(HOME, audio, RATE).dumps("ultrastar").splitlines()[-2] == "F 0 200 0 home"
