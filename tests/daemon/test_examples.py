"""The files in docs/examples, run as they are."""

import json
import ssl
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from support.command import TIMBREL, json_lines
from support.daemon import (
    Daemon,
    finish,
    free_port,
    make_certificate,
    receive,
    rest,
    running_daemon,
    wait_for,
    with_tone_model,
)
from support.toy_models import LYRICS, s16le, wav_bytes
from timbrel.cli.demo import CLIP

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def test_the_python_client(daemon):
    events = json_lines(output(sys.executable, EXAMPLES / "client.py", f"ws://127.0.0.1:{daemon.port}", CLIP))
    assert "piano" in [event.get("label") for event in events]


@pytest.mark.needs("node")
def test_the_javascript_client(daemon, song, tmp_path):
    (tmp_path / "lyrics.txt").write_text(LYRICS)
    (tmp_path / "song.pcm").write_bytes(s16le(song[0]))
    arguments = (f"ws://127.0.0.1:{daemon.port}", tmp_path / "lyrics.txt", tmp_path / "song.pcm")
    printed = output("node", EXAMPLES / "client.mjs", *arguments)
    assert printed.split()[1::2] == LYRICS.split()


@pytest.mark.needs("systemd-analyze")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "timbrel@8765.service"
    unit.write_text((EXAMPLES / "timbrel@.service").read_text().replace("/opt/timbrel/bin/timbrel", TIMBREL))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=True)
    assert "timbrel" not in checked.stderr


def start_nginx(stack, folder, ports):
    """The example, with only its ports and paths changed. Gives the proxy as a daemon."""
    port, site = free_port(), (EXAMPLES / "nginx.conf").read_text()
    changes = {"listen 443": f"listen 127.0.0.1:{port}", "/etc/ssl/timbrel": str(folder)}
    for old, new in (changes | {":8765;": f":{ports[0]};", ":8766;": f":{ports[1]};"}).items():
        site = site.replace(old, new)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch}\n{site} }}"
    (folder / "nginx.conf").write_text(main)
    process = stack.enter_context(subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]))
    stack.callback(process.terminate)
    return Daemon(process, f"https://127.0.0.1:{port}", None)


@pytest.mark.needs("nginx", "openssl")
def test_behind_nginx_viewers_find_their_stream_among_two_daemons(daemon, tone_model, song, tmp_path):
    trust = ssl.create_default_context(cafile=make_certificate(tmp_path)[0])
    with ExitStack() as stack:
        other = stack.enter_context(running_daemon(*with_tone_model(tone_model)))
        proxy = start_nginx(stack, tmp_path, [daemon.port, other.port])

        def healthy():
            with suppress(httpx.ConnectError):
                return proxy.get("/healthz").status_code == 200

        wait_for(healthy)
        for number in range(24):
            key = f"key-of-singer-number-{number}"
            with proxy.connect(f"/v1/stream?key={key}", ssl=trust, origin=proxy.url) as singer:
                singer.send(json.dumps({"sample_rate": 16000, "lyrics": LYRICS}))
                assert receive(singer) == {"type": "ready"}
                with proxy.connect(f"/v1/view?key={key}", ssl=trust) as viewer:
                    assert receive(viewer) == {"type": "ready"}
                    finish(singer, s16le(song[0][:16000]), 32000)
                    assert "paper" in [event.get("text") for event in rest(viewer)]
        assert 0 < other.metric("timbrel_stream_audio_seconds_total") < 24
        assert (
            proxy.request("POST", "/v1/text", files={"lyrics": LYRICS, "other": wav_bytes(song[0]) * 9}).text == LYRICS
        )
