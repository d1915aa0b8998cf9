"""The search's answers, on posteriors whose truth is known."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from support.posteriors import CHORUS, OTHER_SONG, PRIORS, SECOND_VERSE, VERSE, A, B, Performance
from timbrel import TimbrelError
from timbrel.labels import PHONE_LABELS
from timbrel.lyrics.text import parse_lyrics
from timbrel.lyrics.timing import align_posteriors

SONG = [*VERSE, *CHORUS, *SECOND_VERSE]


def aligned(performance, lines, **options):
    lyrics = parse_lyrics(lines if isinstance(lines, str) else "\n".join(lines), "en")
    alignment = align_posteriors(performance.posteriors(), PRIORS, lyrics, **options)
    assert_in_order(alignment)
    return alignment


def assert_in_order(alignment):
    for parts in (alignment.lines, alignment.words, alignment.syllables, alignment.phones):
        assert all(one.start < one.end <= following.start for one, following in pairwise(parts))
        assert 0 <= parts[0].start <= parts[-1].start < parts[-1].end <= alignment.duration


def starts(words):
    return [word.start for word in words]


def near(times, tolerance=0.13):
    return pytest.approx(times, abs=tolerance)


def test_times_starts_and_ends_across_an_intro_and_a_solo():
    song = Performance().solo(20).rest(1).sing(*VERSE).solo(45).rest(1).sing(*CHORUS).rest(5)
    alignment = aligned(song, [*VERSE, *CHORUS])
    assert starts(alignment.words) == near(song.starts)
    assert [word.end for word in alignment.words] == near(song.ends)
    assert not any(line.doubtful for line in alignment.lines)


@pytest.mark.parametrize("seconds", [2, 40])
def test_a_pause_in_a_line_belongs_to_neither_word(seconds):
    song = Performance().rest(1).sing("paper", breath=seconds).sing("boats along the drain")
    words = aligned(song, A).words
    assert (words[0].end, words[1].start) == near((song.ends[0], song.starts[1]))


def test_a_verse_that_the_lyrics_lack_is_passed_over():
    song = Performance().rest(2).sing(*VERSE).sing(*OTHER_SONG, written=False).sing(*CHORUS)
    assert starts(aligned(song, [*VERSE, *CHORUS]).words) == near(song.starts)


def test_an_ad_lib_inside_a_line_is_passed_over():
    song = Performance().sing("paper boats").sing("come on everybody yeah", written=False).sing("along the drain", B)
    assert starts(aligned(song, [A, B]).words) == near(song.starts)


@pytest.mark.parametrize("breath", [0, 3])
@pytest.mark.parametrize("place", [0, 4, 6])
def test_lines_that_are_not_sung_are_doubtful_and_move_no_others(place, breath):
    sung = [*VERSE, *CHORUS]
    song = Performance().sing(*sung, breath=breath)
    lines = aligned(song, [*sung[:place], *OTHER_SONG[:2], *sung[place:]]).lines
    assert [number for number, line in enumerate(lines) if line.doubtful] == [place, place + 1]
    assert starts(word for line in lines if not line.doubtful for word in line.words) == near(song.starts, 0.2)


@pytest.mark.parametrize("seed", range(4))
def test_a_chorus_written_once_and_sung_twice_gets_its_first_time(seed):
    song = Performance(seed).sing(*VERSE, *CHORUS).sing(*CHORUS, written=False).sing(*SECOND_VERSE)
    assert starts(aligned(song, SONG).words) == near(song.starts)


@pytest.mark.parametrize("times", [1, 2])
def test_a_marked_repeat_gets_a_line_only_if_it_is_sung(times):
    song = Performance().sing(A, *[B] * times, VERSE[1])
    alignment = aligned(song, [A, f"{B} (x2)", VERSE[1]])
    assert starts(alignment.words) == near(song.starts)


def test_backing_words_that_go_unheard_still_get_times():
    song = Performance().sing(A, B)
    words = aligned(song, [f"{A} (shine forever)", B]).words
    assert starts(words[:5] + words[7:]) == near(song.starts)
    assert max(word.confidence for word in words[5:7]) < 0.5


def test_one_block_aligns_as_its_lines_do():
    song = Performance().rest(5).sing(*VERSE).solo(20).rest(1).sing(*CHORUS).sing(*OTHER_SONG[:2], written=False)
    song.sing(*SECOND_VERSE)
    assert starts(aligned(song, " ".join(SONG)).words) == near(song.starts)


def test_stamps_choose_between_two_takes_and_are_kept():
    song = Performance().rest(2).sing(A, written=False)
    song.rest(12.2 - song.time).sing(A)
    song.rest(17.9 - song.time).sing(B)
    lines = aligned(song, f"[00:12.00]{A}\n[00:18.00]{B}").lines
    assert [line.start for line in lines] == [12, 18]
    assert starts(lines[0].words + lines[1].words) == near(song.starts)


@pytest.mark.parametrize("shift", [-2.5, 1.0, 7.0])
def test_stamps_from_another_edition_do_not_drag_the_words(shift):
    song = Performance().rest(5)
    stamps = [(song.time + shift, song.sing(line))[0] for line in SONG]
    text = [f"[00:{stamp:05.2f}]{line}" for stamp, line in zip(stamps, SONG, strict=True)]
    assert starts(aligned(song, text).words) == near(song.starts)


def test_a_pin_takes_its_line_to_another_take():
    song = Performance().sing(A, B).rest(3).sing(B, VERSE[1])
    first, second = song.starts[5:10], song.starts[10:15]
    for take in (first, second):
        words = aligned(song, [A, B, VERSE[1]], pins={7: take[2] + 0.013}).words
        assert words[7].start == pytest.approx(take[2] + 0.013, abs=1e-3)
        assert starts(words) == near([*song.starts[:5], *take, *song.starts[15:]])


@pytest.mark.parametrize("seed", range(10))
def test_any_pins_give_ordered_times(seed):
    rng, song = np.random.default_rng(seed), Performance(seed).sing(A, B)
    times = np.sort(rng.uniform(0, song.time, 3)).round(2).tolist()
    pins = dict(zip(np.sort(rng.choice(10, 3, replace=False)).tolist(), times, strict=True))
    words = aligned(song, [A, B], pins=pins).words
    assert [words[index].start for index in pins] == near(times, 0.1)


@pytest.mark.parametrize(
    ("pins", "cause"),
    [
        ({10: 1.0}, "numbered 0 to 9"),
        ({"1": 1.0}, "numbered 0 to 9"),
        ({1: 500.0}, "the audio lasts"),
        ({1: float("nan")}, "the audio lasts"),
        ({1: 3.0, 2: 2.0}, "keep their order"),
    ],
)
def test_impossible_pins_are_refused(pins, cause):
    with pytest.raises(TimbrelError, match=cause):
        aligned(Performance().sing(A, B), [A, B], pins=pins)


@pytest.mark.parametrize("seed", range(10))
def test_any_posteriors_give_ordered_times(seed):
    rng = np.random.default_rng(seed)
    noise = rng.dirichlet([rng.choice([0.02, 1.0])] * 40, rng.integers(70, 400))
    alignment = align_posteriors(noise, PRIORS, parse_lyrics(f"{A}\n(oh) {B}"), check=False)
    assert len(alignment.words) == 11
    assert_in_order(alignment)


def test_another_songs_lyrics_are_refused():
    with pytest.raises(TimbrelError, match="another song"):
        aligned(Performance().sing(*SONG), OTHER_SONG)


def test_the_right_lyrics_of_a_murky_song_are_timed():
    song = Performance().sing(*SONG)
    alignment = align_posteriors(song.posteriors(clarity=1.5), PRIORS, parse_lyrics("\n".join(SONG)))
    assert np.mean(abs(np.subtract(starts(alignment.words), song.starts)) < 0.3) > 0.8


def test_silence_is_refused():
    with pytest.raises(TimbrelError, match="no singing"):
        aligned(Performance().rest(20), A)


def test_a_model_may_have_any_step_and_order_of_labels():
    song = Performance().rest(1).sing(A, B)
    posteriors, lyrics = song.posteriors(), parse_lyrics(f"{A}\n{B}")
    usual = align_posteriors(posteriors, PRIORS, lyrics)
    other = align_posteriors(
        np.repeat(posteriors, 2, axis=0)[:, ::-1], PRIORS[::-1], lyrics, labels=PHONE_LABELS[::-1], step=0.01
    )
    assert starts(other.words) == starts(usual.words)


def test_an_hour_keeps_its_place_in_bounded_memory():
    song, lines = Performance(), []
    while song.time < 3600:
        song.sing(A, B, vowel=(15, 35), breath=2.5).rest(600 if len(lines) == 100 else 0)
        lines += [A, B]
    posteriors, lyrics = song.posteriors(), parse_lyrics("\n".join(lines), "en")
    tracemalloc.start()
    alignment = align_posteriors(posteriors, PRIORS, lyrics)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.mean(abs(np.subtract(starts(alignment.words), song.starts)) < 0.3) > 0.995
    assert peak < 300e6
