import socket

import pytest

from support.daemon import wait_for
from support.toy_models import LYRICS, tone_song, tones, wav_bytes
from timbrel.formats.lyrics import FORMATS

FORM_TYPE = {"Content-Type": "multipart/form-data; boundary=cut"}
FORM_START = b'--cut\r\nContent-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'


def words(response):
    assert response.status_code == 200, response.text
    return [word for line in response.json()["lines"] for word in line["words"]]


def fault(response):
    assert response.json()["type"] == "error"
    return response.status_code, response.json()["code"]


def start_upload(daemon, length):
    client = socket.create_connection(("127.0.0.1", daemon.port), timeout=60)
    head = f"POST /v1/align HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
    client.sendall(f"{head}Content-Type: {FORM_TYPE['Content-Type']}\r\n\r\n".encode() + FORM_START)
    return client


def test_align_times_every_word(daemon, song):
    timed = words(daemon.align(wav_bytes(song[0]), LYRICS, language="en"))
    assert [word["text"] for word in timed] == LYRICS.split()
    assert [word["start"] for word in timed] == pytest.approx(song[1], abs=0.1)


def test_lyrics_may_be_a_file_in_any_usual_encoding(daemon, song):
    files = {"audio": ("a", wav_bytes(song[0])), "lyrics": ("a.txt", LYRICS.encode("utf-16"))}
    assert len(words(daemon.request("POST", "/v1/align", files=files))) == 14
    assert daemon.request("POST", "/v1/text", files={"lyrics": ("a.txt", "café".encode("cp1252"))}).text == "café"


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_downloads_and_names_no_folder(daemon, song, name):
    response = daemon.align(wav_bytes(song[0]), LYRICS, name="../private/été.wav", format=name, pins="{}")
    assert [line.text for line in FORMATS[name].loads(response.text).lines] == LYRICS.splitlines()
    assert response.headers["content-disposition"].endswith(f"''%C3%A9t%C3%A9{FORMATS[name].suffix}")
    assert "private" not in response.text


def test_a_pin_holds_its_word_and_songs_are_not_mixed_up(daemon, song):
    timed = words(daemon.align(wav_bytes(song[0]), LYRICS, pins='{"5": 2.7}'))
    assert timed[5]["start"] == pytest.approx(2.7)
    later = words(daemon.align(wav_bytes(tone_song(intro=1.5)[0]), LYRICS, pins="{}"))
    assert later[0]["start"] == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"audio": b"these are no samples"}, (422, "bad_input")),
        ({"audio": b""}, (422, "bad_input")),
        ({"lyrics": " "}, (422, "bad_input")),
        ({"format": "docx"}, (422, "bad_input")),
        ({"pins": "[1]"}, (400, "bad_request")),
        ({"pins": '{"99": 1}'}, (422, "bad_input")),
    ],
)
def test_bad_fields_are_refused(daemon, song, change, expected):
    assert fault(daemon.align(**{"audio": wav_bytes(song[0]), "lyrics": LYRICS} | change)) == expected


def test_no_path_that_a_client_names_is_opened(daemon, song, tmp_path):
    path = tmp_path / "song.wav"
    path.write_bytes(wav_bytes(song[0]))
    named = daemon.request("POST", "/v1/align", files={"audio": (None, str(path)), "lyrics": (None, LYRICS)})
    assert fault(named) == (400, "bad_request")
    playlists = {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{path}\n#EXT-X-ENDLIST\n",
        "a.ffconcat": f"ffconcat version 1.0\nfile {path}\n",
    }
    for name, text in playlists.items():
        assert "not an audio file" in daemon.align(text.encode(), LYRICS, name=name).json()["message"]


def test_a_cut_upload_is_not_taken_for_a_short_song(daemon, song):
    lyrics = f'--cut\r\nContent-Disposition: form-data; name="lyrics"\r\n\r\n{LYRICS}\r\n'.encode()
    response = daemon.request("POST", "/v1/align", content=lyrics + FORM_START + wav_bytes(song[0]), headers=FORM_TYPE)
    assert "cut off" in response.json()["message"]
    with start_upload(daemon, 50_000):
        wait_for(lambda: daemon.metric("timbrel_alignments") == 1)
    wait_for(lambda: daemon.metric("timbrel_alignments") == 0)


def test_limits_on_uploads(strict_daemon, song):
    with start_upload(strict_daemon, 10**10) as client:  # refused on its word, before the body
        assert b" 413 " in client.recv(4096)
    unstated = strict_daemon.request("POST", "/v1/align", content=iter([FORM_START, bytes(1 << 20)]), headers=FORM_TYPE)
    assert fault(unstated) == (413, "too_large")
    assert fault(strict_daemon.align(wav_bytes(song[0]), "la " * 100)) == (413, "too_large")
    too_long = strict_daemon.align(wav_bytes(tones(("AA", 13))), "la")
    assert fault(too_long) == (413, "too_large")
    assert "0.2 minutes" in too_long.json()["message"]


def test_a_stalled_upload_gives_up_its_place(strict_daemon):
    with start_upload(strict_daemon, 50_000) as stalled, start_upload(strict_daemon, 50_000) as other:
        assert sorted(client.recv(4096).split()[1] for client in (stalled, other)) == [b"408", b"503"]
    wait_for(lambda: strict_daemon.metric("timbrel_alignments") == 0)


def test_the_daemon_describes_itself(daemon):
    assert daemon.get("/healthz").json() == {"status": "ok"}
    assert {"instruments", "phonemes", "tones"} <= {model["name"] for model in daemon.get("/v1/info").json()["models"]}
    document = daemon.get("/openapi.json").json()
    form = document["paths"]["/v1/align"]["post"]["requestBody"]["content"]["multipart/form-data"]["schema"]
    assert form["required"] == ["audio", "lyrics"]
    assert "sample_rate" in document["x-websockets"]["/v1/stream"]["firstMessage"]["properties"]
    assert fault(daemon.get("/page/%2e%2e/app.py")) == (404, "not_found")
    assert daemon.metric('timbrel_errors_total{code="not_found"}') >= 1
