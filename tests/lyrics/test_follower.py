"""The follower's answers, on posteriors whose truth is known."""

import numpy as np
import pytest

from support.posteriors import CHORUS, OTHER_SONG, SECOND_VERSE, STEP, VERSE, A, B, Performance
from timbrel import Follower, TimbrelError

SONG = [*VERSE, *CHORUS, *SECOND_VERSE]
TEXT = "\n".join(SONG)
FIRST_WORDS = np.cumsum([0, *(len(line.split()) for line in SONG)]).tolist()


def hear(follower, performance):
    """The posteriors at the step of whichever model the follower has."""
    return follower.decode(np.repeat(performance.posteriors(), round(STEP / follower.stream.info.step), axis=0))


def followed(performance, text=TEXT):
    return hear(Follower(text, 16000, "en"), performance)


def of_type(events, kind):
    return [event for event in events if event.type == kind]


def indexes(events):
    return [event.index for event in of_type(events, "word")]


def assert_on_time(events, starts):
    assert indexes(events) == list(range(len(starts)))
    assert [event.time for event in of_type(events, "word")] == pytest.approx(starts, abs=0.3)


@pytest.mark.parametrize("separator", ["\n", " "])
def test_every_word_is_lit_once_and_on_time(separator):
    song = Performance().rest(30).sing(*VERSE).rest(60).sing(*CHORUS, *SECOND_VERSE).rest(4)
    events = followed(song, separator.join(SONG))
    # In a block nothing marks where the break may come, so the word after it may be lit as the break begins.
    times = [event.time for event in of_type(events, "word")]
    if separator == " " and song.ends[FIRST_WORDS[4] - 1] - 0.3 < times[FIRST_WORDS[4]] < song.starts[FIRST_WORDS[4]]:
        song.starts[FIRST_WORDS[4]] = times[FIRST_WORDS[4]]
    assert_on_time(events, song.starts)
    assert [event.text for event in of_type(events, "word")] == TEXT.split()
    assert [event.status for event in of_type(events, "status")] == ["following", "waiting", "following", "ended"]


def test_each_line_is_announced_before_it_is_sung():
    song = Performance().rest(1).sing(*SONG, breath=0)
    lines = of_type(followed(song), "line")
    assert [(event.line, event.text) for event in lines] == list(enumerate(SONG))
    assert all(song.starts[first] - event.time > 0.3 for event, first in zip(lines, FIRST_WORDS, strict=False))


def test_a_repeated_chorus_gets_its_own_lines():
    lines = [B, A, B, A, B]
    song = Performance().sing(*lines, breath=5)
    assert_on_time(followed(song, "\n".join(lines)), song.starts)


@pytest.mark.parametrize("times", [1, 2])
def test_a_marked_repeat_may_be_sung_or_not(times):
    events = followed(Performance().sing(A, *[B] * times, VERSE[1]), f"{A}\n{B} (x2)\n{VERSE[1]}")
    assert indexes(events) == [*range(5), *[*range(5, 10)] * times, *range(10, 14)]


@pytest.mark.parametrize(("before", "target"), [(0, 6), (2, 6), (6, 4), (3, 2), (9, 4)])
def test_finds_its_place_after_a_jump(before, target):
    song = Performance().rest(1).sing(*SONG[:before])
    jumped = song.time
    events = of_type(followed(song.sing(*SONG[target : target + 2])), "word")
    assert [event for event in events if event.time <= jumped + 2.5][-1].line == target
    assert events[-1].index == FIRST_WORDS[target + 2] - 1


def test_stays_still_and_says_so_while_someone_talks():
    song = Performance().sing(*VERSE).rest(1).sing(*OTHER_SONG * 3, written=False, vowel=(3, 7), breath=0.3)
    events = followed(song.rest(1).sing(*CHORUS))
    assert indexes(events) == list(range(FIRST_WORDS[6]))
    statuses = [event.status for event in of_type(events, "status")]
    assert statuses[-2:] == ["lost", "following"]


def test_chunking_changes_nothing():
    posteriors = Performance().sing(*SONG[:2], SONG[6]).posteriors()
    whole, follower = Follower(TEXT, 16000).decode(posteriors), Follower(TEXT, 16000)
    assert [event for row in posteriors for event in follower.decode(row[None])] == whole


def test_a_held_cursor_ignores_singing_and_then_catches_up():
    follower = Follower(TEXT, 16000)
    hear(follower, Performance().sing(A))
    assert [event.status for event in follower.hold()] == ["held"]
    assert hear(follower, Performance().sing(*SONG[1:4])) == []
    assert follower.index == 4
    assert [event.status for event in follower.resume()] == ["waiting"]
    hear(follower, Performance().sing(SONG[4]))
    assert follower.index == FIRST_WORDS[5] - 1


def test_a_jump_chooses_between_lines_with_the_same_words():
    follower = Follower("\n".join([B, A, B, VERSE[1]]), 16000)
    events = follower.jump(2)
    assert (of_type(events, "line")[0].line, indexes(events)) == (2, [10])
    assert indexes(hear(follower, Performance().rest(10).sing(B))) == [11, 12, 13, 14]


def test_a_set_list_keeps_one_clock_and_each_songs_alignment():
    follower = Follower([TEXT, "\n".join(OTHER_SONG)], 16000, remember=True)
    first, second = Performance().rest(2).sing(*SONG), Performance().rest(3).sing(*OTHER_SONG)
    hear(follower, first)
    assert [event.type for event in follower.select(1)] == ["song", "line", "status"]
    later = np.add(second.starts, first.time)
    assert_on_time(hear(follower, second), later)
    assert [word.start for word in follower.alignment(0).words] == pytest.approx(first.starts, abs=0.15)
    assert [word.start for word in follower.alignment().words] == pytest.approx(later, abs=0.15)


def test_a_song_that_stops_early_is_aligned_as_far_as_it_went():
    follower, song = Follower("\n".join(SONG * 8), 16000, remember=True), Performance().rest(1).sing(*VERSE)
    hear(follower, song)
    alignment = follower.alignment()
    assert [word.start for word in alignment.words[: len(song.starts)]] == pytest.approx(song.starts, abs=0.15)
    assert [line.doubtful for line in alignment.lines] == [False] * 4 + [True] * 68


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: Follower("", 16000), "lyrics"),
        (lambda: Follower([], 16000), "no songs"),
        (lambda: Follower(None, 16000), "must be text"),
        (lambda: Follower(A, 0), "sample rate"),
        (lambda: Follower(A, 16000, model="instruments"), "does not hear"),
        (lambda: Follower("la " * 20_001, 16000), "limit"),
        (lambda: Follower(A, 16000).jump(1), "no line 1"),
        (lambda: Follower(A, 16000).jump("0"), "no line"),
        (lambda: Follower(A, 16000).select(-1), "no song -1"),
        (lambda: Follower(A, 16000).alignment(), "remember"),
        (lambda: Follower(A, 16000, remember=True).alignment(), "not heard"),
        (lambda: Follower(A, 16000).feed(np.full(320, np.nan, np.float32)), "NaN"),
    ],
)
def test_bad_input_is_refused(action, cause):
    with pytest.raises(TimbrelError, match=cause):
        action()
