import numpy as np
import pytest

from timbrel.errors import TimbrelError
from timbrel.recognize.decoder import new_decoder
from timbrel.recognize.metadata import ModelInfo

LABELS = ["piano", "flute", "drums", "none"]
STEP = 0.04


def decoder(**settings):
    kind = {"kind": "ensemble"} | settings
    return new_decoder(ModelInfo("instruments", LABELS, [0.25] * 4, ["waveform-40"], STEP, decoder=kind))


def rows(seconds, **scores):
    return np.tile([scores.get(label, 0.02) for label in LABELS], (round(seconds / STEP), 1))


def decode(*parts, **settings):
    """Each event, with the time at which it came out."""
    live, posteriors = decoder(**settings), np.concatenate(parts)
    timed = [(event, (n + 1) * STEP) for n, row in enumerate(posteriors) for event in live.decode(row[None])]
    return timed + [(event, len(posteriors) * STEP) for event in live.flush()]


def story(*parts):
    return [(event.time, event.label, *event.also) for event, _ in decode(*parts)]


def test_a_sound_is_named_within_200_ms_and_dated_from_its_onset():
    (silence, _), (piano, came) = decode(rows(1, none=1), rows(1, piano=0.9))
    assert (silence.time, silence.label) == (0, "none")
    assert (piano.time, piano.label, piano.confidence) == (1, "piano", 0.9)
    assert came <= 1.2


def test_a_change_comes_quickly_and_is_not_taken_for_a_duet():
    events = decode(rows(2, piano=0.9), rows(0.08, piano=0.6, flute=0.6), rows(2, flute=0.9))
    assert [(event.label, event.also) for event, _ in events] == [("piano", ()), ("flute", ())]
    assert events[1][0].time == pytest.approx(2, abs=0.1)
    assert events[1][1] < 2.5


@pytest.mark.parametrize("lapse", ["flute", "none"])
def test_a_short_lapse_changes_nothing(lapse):
    assert story(rows(1, piano=0.9), rows(0.12, **{lapse: 0.9}), rows(1, piano=0.9)) == [(0, "piano")]


def test_a_click_is_no_instrument():
    assert story(rows(1, none=1), rows(0.04, drums=0.9), rows(1, none=1)) == [(0, "none")]


def test_a_wrong_first_guess_is_refined_at_its_own_time():
    assert story(rows(1, none=1), rows(0.16, flute=0.5), rows(1, piano=0.9))[1:] == [(1, "flute"), (1, "piano")]


def test_others_join_and_leave():
    solo, duet = rows(2, piano=0.9), rows(2, piano=0.85, drums=0.9)
    assert story(solo, duet, solo) == [(0, "piano"), (2, "piano", "drums"), (4, "piano")]


def test_the_partner_takes_over_when_the_leader_stops():
    events = story(rows(1, piano=0.9), rows(1, piano=0.9, flute=0.8), rows(2, flute=0.9), rows(1, none=1))
    assert events == [(0, "piano"), (1, "piano", "flute"), (2, "flute"), (4, "none")]


def test_a_stream_too_short_to_wait_for_still_gets_its_label():
    assert story(rows(0.08, none=1)) == [(0, "none")]
    assert story(rows(0.12, drums=0.9)) == [(0, "drums")]


def test_confidence_goes_through_the_calibration():
    [(event, _)] = decode(rows(1, piano=0.9), calibration=[0.5, 0])
    assert event.confidence == 0.75


@pytest.mark.parametrize("seed", range(10))
def test_any_chunking_gives_the_same_well_formed_events(seed):
    rng = np.random.default_rng(seed)
    posteriors = np.repeat(rng.random((120, 4)) ** 2, rng.integers(1, 20, 120), axis=0)
    whole, parted = decoder(), decoder()
    events = whole.decode(posteriors)
    cuts = np.unique(rng.integers(1, len(posteriors), 100))
    assert events == [event for part in np.split(posteriors, cuts) for event in parted.decode(part)]
    assert len(events) > 10
    assert [event.time for event in events] == sorted(event.time for event in events)
    for event in events:
        assert 0 <= event.confidence <= 1
        assert not {event.label, "none"} & set(event.also)
        assert event.label != "none" or not event.also


def test_damaged_settings_are_refused():
    with pytest.raises(TimbrelError, match="damaged settings"):
        decoder(switch="fast")
