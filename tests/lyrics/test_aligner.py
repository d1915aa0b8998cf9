"""Aligning and following with the shipped models, on a synthetic singer."""

import io
from itertools import pairwise

import numpy as np
import pytest

import timbrel
from support.posteriors import CHORUS, OTHER_SONG, SECOND_VERSE, VERSE, A, B
from support.singer import RATE, Recording, chords, held, solo, spoken
from timbrel import TimbrelError
from timbrel.lyrics.aligner import align_heard, hear
from timbrel.lyrics.text import parse_lyrics
from timbrel.lyrics.timing import align_posteriors
from timbrel.recognize.posteriors import PosteriorStream

pytestmark = pytest.mark.needs("espeak-ng")


def align(recording, lyrics, **options):
    return timbrel.align(recording.audio, lyrics, sample_rate=RATE, **options)


def follow(recording, lyrics):
    follower = timbrel.Follower(lyrics, sample_rate=RATE)
    return [event for event in follower.feed(recording.audio) + follower.flush() if event.type == "word"]


def starts(words):
    return [word.start for word in words]


def near(times):
    return pytest.approx(times, abs=0.3)


@pytest.fixture(scope="module")
def two_lines():
    return Recording(11).sing(1, A).sing(6, B)


@pytest.fixture(scope="module")
def heard(two_lines):
    return hear(two_lines.audio, sample_rate=RATE)


def test_long_intro():
    song = Recording(45).add(0, chords(40)).sing(40, A)
    assert starts(align(song, A).words) == near(song.starts)


def test_long_break():
    song = Recording(56).sing(1, A).add(5, solo(45)).sing(50.5, B)
    words = align(song, f"{A}\n{B}").words
    assert starts(words) == near(song.starts)
    assert words[4].end == near(song.ends[4])


MISHEARD = pytest.mark.xfail(strict=True, reason='`phonemes` takes this voice\'s "the drain" for "carry"')


@pytest.mark.parametrize(("first", "second"), [(B, A), pytest.param(A, B, marks=MISHEARD)])
def test_the_cursor_waits_through_a_long_break(first, second):
    song = Recording(56).sing(1, first).add(5, solo(45)).sing(50.5, second)
    events = follow(song, f"{first}\n{second}")
    assert [event.index for event in events] == list(range(10))
    assert events[5].time > 50.5 - 0.3


def test_pause_in_a_line():
    song = Recording(6).sing(1, "paper")
    song.sing(song.ends[0] + 2, "boats")
    paper, boats = align(song, "paper boats").words
    assert (paper.end, boats.start) == near((song.ends[0], song.starts[1]))


def test_repeated_words():
    line = "row row row back home"
    song = Recording(10).sing(1, line).sing(5.5, line)
    words = align(song, f"{line}\n{line}").words
    assert [word.text for word in words] == line.split() * 2
    assert starts(words) == near(song.starts)


def test_noise_is_refused_but_would_get_ordered_times():
    noise = hear(np.random.default_rng(0).normal(0, 0.1, 8 * RATE), sample_rate=RATE)
    with pytest.raises(TimbrelError, match="no singing"):
        align_heard(noise, A)
    words = align_posteriors(noise.posteriors, noise.info.priors, parse_lyrics(A), check=False).words
    edges = [0, *(edge for word in words for edge in (word.start, word.end)), 8]
    assert all(a <= b for a, b in pairwise(edges))
    assert all(word.start < word.end and word.confidence < 0.5 for word in words)


def test_repeated_chorus_with_a_second_voice():
    song = Recording(61).add(0, 0.5 * chords(61)).sing(5, B).sing(17, A).sing(30, B).sing(42, A).sing(55, B)
    for start, word in zip(song.starts[-5:], B.split(), strict=True):
        song.add(start + 0.02, 0.5 * spoken(word, pitch=90))
    lyrics = "\n".join([B, A, B, A, B])
    assert starts(align(song, lyrics).words) == near(song.starts)
    events = follow(song, lyrics)
    assert [event.index for event in events] == list(range(25))
    assert [event.time for event in events] == pytest.approx(song.starts, abs=0.6)


def test_line_lrc_to_words():
    song = Recording(23).sing(12, A).sing(18, B)
    first, second = align(song, f"[00:12.00]{A}\n[00:18.00]{B}").lines
    assert [(line.text, line.start) for line in (first, second)] == [(A, 12), (B, 18)]
    assert 12 <= first.words[0].start < first.words[-1].end <= 18
    assert starts(first.words + second.words) == near(song.starts)


def test_numbers():
    song = Recording(7).sing(1, ["two", "boats", "in", "nineteen ninety nine"])
    words = align(song, "2 boats in 1999").words
    assert [word.text for word in words] == ["2", "boats", "in", "1999"]
    assert [*starts(words), words[-1].end] == near([*song.starts, song.ends[-1]])


def test_text_too_long():
    with pytest.raises(TimbrelError, match=r"250 words cannot be sung in 2\.0 s"):
        align(Recording(2).sing(0.2, "paper boats"), f"{A}\n" * 50)


def test_typo_and_missing_word(two_lines, heard):
    right = align_heard(heard, f"{A}\n{B}").words
    words = align_heard(heard, f"papr boats the drain\n{B}").words
    assert starts(words[1:2] + words[3:]) == near(two_lines.starts[1:2] + two_lines.starts[4:])
    assert two_lines.starts[0] - 0.3 < words[0].start < two_lines.ends[0]
    assert min(word.confidence for word in words[:3]) < min(0.5, *(word.confidence for word in right))


def test_whole_song_as_one_block():
    lines, song = [*VERSE, *CHORUS, *SECOND_VERSE] * 3, Recording(240).add(0, 0.5 * chords(240))
    for number, line in enumerate(lines):
        song.sing(10 + 8.4 * number, line, speed=80)
    assert np.mean(abs(np.subtract(starts(align(song, " ".join(lines)).words), song.starts)) < 0.3) > 0.97


def test_melisma():
    song = Recording(10).sing(1, "carry every light back")
    song.word(song.ends[-1] + 0.02, held("home", 4))
    home = align(song, B).words[-1]
    assert (home.start, home.end) == near((song.starts[-1], song.ends[-1]))
    assert len(home.syllables) == 1


def test_section_markers(two_lines, heard):
    assert starts(align_heard(heard, f"[Verse 1]\n{A}\n[Chorus]\n{B}").words) == near(two_lines.starts)


def test_curly_apostrophe():
    heard = hear(Recording(4).sing(1, "don't sink").audio, sample_rate=RATE)
    curly, straight = (align_heard(heard, text) for text in ("don’t sink", "don't sink"))
    assert curly.words[0].text == "don’t"
    assert curly.phones == straight.phones


def test_a_path_a_file_and_an_array_agree(two_lines, tmp_path):
    path, shares = two_lines.save(tmp_path / "song.flac"), []
    from_path = timbrel.align(path, f"{A}\n{B}", progress=shares.append)
    from_file = timbrel.align(io.BytesIO(path.read_bytes()), f"{A}\n{B}")
    stereo = timbrel.align(np.column_stack([two_lines.audio] * 2), f"{A}\n{B}", sample_rate=RATE)
    assert (from_path.audio, from_path.duration, from_path.words) == (str(path), 11, from_file.words)
    assert starts(stereo.words) == pytest.approx(starts(from_path.words), abs=0.05)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


@pytest.mark.parametrize("model", ["phonemes", "phonemes-align"])
def test_pieces_on_threads_hear_what_one_stream_hears(model):
    audio = Recording(45.03).sing(25, A).sing(38, B).audio
    stream = PosteriorStream(model, RATE)
    whole = np.concatenate([stream.feed(audio), stream.flush()])
    pieces = hear(audio, sample_rate=RATE, model=model, threads=2).posteriors
    assert pieces.shape == whole.shape
    assert np.mean(pieces.argmax(axis=1) == whole.argmax(axis=1)) > 0.98


def test_a_vocal_stem_is_heard_in_place_of_the_song(two_lines):
    words = timbrel.align(chords(11), f"{A}\n{B}", sample_rate=RATE, vocals=two_lines.audio).words
    assert starts(words) == near(two_lines.starts)
    with pytest.raises(TimbrelError, match="not its stem"):
        timbrel.align(chords(30), f"{A}\n{B}", sample_rate=RATE, vocals=two_lines.audio)


def test_another_songs_lyrics_are_refused():
    song = Recording(32)
    for number, line in enumerate([*VERSE, *CHORUS]):
        song.sing(1 + 5 * number, line)
    with pytest.raises(TimbrelError, match="another song"):
        align(song, "\n".join(OTHER_SONG))


@pytest.mark.parametrize("audio", [np.zeros(10 * RATE, np.float32), solo(10)], ids=["silence", "instrumental"])
def test_audio_without_a_voice_is_refused(audio):
    with pytest.raises(TimbrelError, match="no singing"):
        timbrel.align(audio, A, sample_rate=RATE)


@pytest.mark.parametrize(
    ("audio", "lyrics", "options", "cause"),
    [
        (f"{A}\n{B}", "song.mp3", {}, "give the song first"),
        ("missing.mp3", A, {}, "cannot read missing.mp3"),
        (np.zeros(RATE), A, {}, "sample_rate"),
        (np.zeros(0), A, {"sample_rate": RATE}, "no samples"),
        (np.zeros(5), A, {"sample_rate": RATE}, "too long for the audio"),
        (np.zeros(RATE), " \n", {"sample_rate": RATE}, "lyrics"),
        (np.zeros(RATE), b"la", {"sample_rate": RATE}, "must be text"),
        (np.zeros(RATE), A, {"sample_rate": RATE, "max_seconds": 0.5}, "longer than the limit"),
        (np.zeros(RATE), A, {"sample_rate": RATE, "model": "instruments"}, "does not hear"),
        (None, A, {}, "must be a path"),
    ],
)
def test_bad_input_is_refused(audio, lyrics, options, cause):
    with pytest.raises(TimbrelError, match=cause):
        timbrel.align(audio, lyrics, **options)
