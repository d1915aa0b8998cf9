import json
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import timbrel
from support.daemon import finish, receive, rest, wait_for
from support.toy_models import LINES, LYRICS, s16le, tone_song, tones

KEY = "a-key-that-is-long-enough"


def library_events(listener, samples):
    return [event.to_dict() for event in listener.feed(samples) + listener.flush()]


def outline(events):
    """Without the confidences, whose last digits follow the size of a batch."""
    return [{name: value for name, value in event.items() if name != "confidence"} for event in events]


def indexes(events):
    return [event["index"] for event in events if event["type"] == "word"]


@pytest.mark.parametrize(("encoding", "piece"), [("s16le", 640), ("s16le", 333), ("f32le", 1 << 20)])
def test_labels_match_the_library_for_any_message_length(daemon, tone_model, song, encoding, piece):
    data = s16le(song[0]) if encoding == "s16le" else song[0].tobytes()
    with daemon.stream(model="tones", encoding=encoding) as client:
        events = finish(client, data, piece)
        assert client.close_code == 1000
    assert len(events) > 50
    assert outline(events) == outline(library_events(timbrel.Recognizer(tone_model, 16000), song[0]))


@pytest.mark.parametrize("model", ["instruments", "piano-guitar", "phonemes-svm"])
def test_shipped_models_are_served(daemon, song, model):
    with daemon.stream(model=model, encoding="f32le") as client:
        events = finish(client, song[0][:32000].tobytes(), 1280)
    assert outline(events) == outline(library_events(timbrel.Recognizer(model, 16000), song[0][:32000]))


def test_streams_at_once_keep_their_own_state(daemon, tone_model):
    def sing(number):
        lyrics, rate = "\n".join(np.roll(LINES, number)), (16000, 44100, 48000)[number % 3]
        samples, _ = tone_song(lyrics, rate, intro=0.2 + 0.1 * number)
        with daemon.stream(lyrics=lyrics, sample_rate=rate, encoding="f32le") as client:
            events = finish(client, samples.tobytes(), rate // 5)
        return events, library_events(timbrel.Follower(lyrics, rate, model=tone_model), samples)

    with ThreadPoolExecutor(6) as pool:
        for events, expected in pool.map(sing, range(6)):
            assert indexes(events) == list(range(14))
            assert outline(events) == outline(expected)


def test_events_come_before_the_end_and_any_spacing_ends_the_stream(daemon):
    heard = daemon.metric("timbrel_stream_audio_seconds_total")
    with daemon.stream(model="tones") as client:
        client.send(s16le(tones(("AA", 0.02))))  # too little for a run of its own, but it must not wait for ever
        wait_for(lambda: daemon.metric("timbrel_stream_audio_seconds_total") > heard)
        client.send(s16le(tones(("AA", 0.3))))
        assert receive(client)["label"] == "AA"
        client.send('{"eof" : 1}')
        assert rest(client) == []
        assert client.close_code == 1000


def test_mouths_and_scores_come_when_asked_for(daemon):
    with daemon.stream(model="tones", mouth=True, scores=True) as client:
        events = finish(client, s16le(tones(("M", 0.4), ("AA", 0.4), ("UW", 0.4), ("none", 0.4))))
    assert [event["shape"] for event in events if event["type"] == "mouth"][-4:] == ["A", "D", "F", "X"]
    scores = [event["scores"] for event in events if event["type"] == "scores"]
    assert max(scores[-1], key=scores[-1].get) == "none"


def test_an_operator_steers_the_cursor(daemon, song):
    with daemon.stream(lyrics=[LYRICS, "morning folded into smoke"], layout=True) as client:
        assert [line["words"] for line in receive(client)["lines"]] == [line.split() for line in LINES]
        client.send('{"hold": 1}')
        client.send(s16le(song[0]))
        client.send('{"jump": 2}')
        assert receive(client, "word")["index"] == 10  # nothing moved during the hold
        client.send('{"jump": 99}')
        assert receive(client, "error")["code"] == "bad_command"
        client.send('{"resume": 1}')
        assert receive(client, "status")["status"] == "waiting"
        client.send('{"song": 1}')
        assert receive(client, "lyrics")["song"] == 1
        assert indexes(finish(client, s16le(tone_song("morning folded into smoke")[0]))) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("message", "code", "cause"),
    [
        ("{oops", "bad_request", "not JSON"),
        ("[" * 100_000, "bad_request", "not JSON"),
        ("[1]", "bad_request", "object"),
        (b"\0" * 640, "bad_request", "audio came before"),
        ({"model": "tones", "sample_rate": 10**9}, "bad_request", "sample_rate"),
        ({"model": "tones", "sample_rate": 0}, "bad_request", "sample_rate"),
        ({"model": "tones", "sample_rate": None}, "bad_request", "sample_rate"),
        ({"model": "tones", "encoding": "mp3"}, "bad_request", "encoding"),
        ({}, "bad_request", "model or lyrics"),
        ({"model": "kazoo"}, "unknown_model", "instruments"),
        ({"lyrics": " "}, "bad_input", "lyrics"),
        ({"lyrics": 5}, "bad_request", "lyrics"),
        ({"lyrics": "la " * 40_000}, "too_large", "100,000"),
        ({"model": "instruments", "mouth": True}, "bad_input", "phoneme model"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_opening_gets_one_error(daemon, message, code, cause):
    with daemon.connect() as client:
        client.send(json.dumps({"sample_rate": 16000} | message) if isinstance(message, dict) else message)
        [event] = rest(client)
    assert (event["type"], event["code"]) == ("error", code)
    assert cause in event["message"]


def test_a_client_cannot_name_a_model_by_its_path(daemon, tone_model):
    with daemon.connect() as client:
        client.send(json.dumps({"sample_rate": 16000, "model": str(tone_model)}))
        assert receive(client)["code"] == "unknown_model"


def test_faults_and_dropped_connections_leave_another_stream_untouched(daemon, song):
    data = s16le(song[0])
    with daemon.stream(lyrics=LYRICS) as steady:
        steady.send(data[:100_000])
        with daemon.stream(model="tones", encoding="f32le") as client:
            client.send(np.full(320, np.nan, np.float32).tobytes())
            assert "NaN" in rest(client)[-1]["message"]
        with daemon.stream(model="tones") as client:
            client.send("{")
            assert rest(client)[-1]["code"] == "bad_request"
        with daemon.stream(model="tones") as client:
            client.send(data)
            client.socket.shutdown(socket.SHUT_RDWR)
        wait_for(lambda: daemon.metric("timbrel_streams") == 1)
        assert indexes(finish(steady, data[100_000:])) == list(range(14))


def test_limits_on_streams(strict_daemon):
    with strict_daemon.stream(model="phonemes") as first, strict_daemon.stream(model="phonemes") as second:
        with strict_daemon.connect() as third:
            assert receive(third)["code"] == "busy"
        second.send(bytes(1_100_000))
        assert rest(second)[-1]["code"] == "too_large"
        assert rest(first)[-1]["code"] == "idle"
    wait_for(lambda: strict_daemon.metric("timbrel_streams") == 0)


def test_a_late_viewer_catches_up_and_then_keeps_up(daemon, song):
    data, middle = s16le(song[0]), 2 * round(16000 * song[1][7])
    with daemon.stream(f"/v1/stream?key={KEY}", lyrics=LYRICS) as singer:
        singer.send(data[:middle])
        while receive(singer, "word")["index"] < 6:
            pass
        with daemon.connect(f"/v1/view?key={KEY}") as viewer:
            assert receive(viewer) == {"type": "ready"}
            assert [line["text"] for line in receive(viewer)["lines"]] == LINES
            assert "lyrics" not in [event["type"] for event in finish(singer, data[middle:])]
            assert indexes(rest(viewer)) == list(range(6, 14))


def test_a_key_lets_others_watch_and_nothing_more(daemon):
    with daemon.stream(f"/v1/stream?key={KEY}2", lyrics=LYRICS) as singer:
        with daemon.connect(f"/v1/view?key={KEY}2") as viewer:
            viewer.send('{"jump": 2}')
            assert rest(viewer)[-1]["code"] == "forbidden"
        for key, code in ((f"{KEY}2", "key_in_use"), ("short", "bad_request")):
            with daemon.connect(f"/v1/stream?key={key}") as rival:
                rival.send(json.dumps({"sample_rate": 16000, "lyrics": "la"}))
                assert receive(rival)["code"] == code
        with daemon.connect(f"/v1/view?key={KEY}3") as stranger:
            assert receive(stranger)["code"] == "not_found"
        assert indexes(finish(singer)) == []
