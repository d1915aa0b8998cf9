import os
import signal
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.command import assert_refused
from support.daemon import finish, make_certificate, receive, rest, running_daemon, wait_for, with_tone_model
from support.toy_models import LYRICS, s16le, tones, wav_bytes


def test_a_port_in_use_is_named(daemon, timbrel_cli):
    assert_refused(timbrel_cli("serve", "--port", daemon.port), f"port {daemon.port} is in use")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--host", "0.0.0.0"), "needs a token"),
        (("--allow-origin", "example.org"), "https://example.org"),
        (("--model", "missing.onnx"), "no file missing.onnx"),
        (("--model", __file__), "not an ONNX model"),
        (("--tls-cert", __file__), "PEM"),
    ],
)
def test_bad_settings_are_refused(timbrel_cli, arguments, cause):
    assert_refused(timbrel_cli("serve", "--port", "0", *arguments, timeout=60), cause)


def test_sigterm_finishes_running_work_and_keeps_no_audio(tone_model, song, tmp_path):
    options = {"env": os.environ | {"TMPDIR": str(tmp_path)}}
    with (
        running_daemon(*with_tone_model(tone_model), "--drain", 2, **options) as daemon,
        daemon.stream(model="phonemes") as finishing,
        daemon.stream(model="phonemes") as endless,
        ThreadPoolExecutor() as pool,
    ):
        endless.send(s16le(tones(("IY", 0.5))))
        alignment = pool.submit(daemon.align, wav_bytes(song[0]), LYRICS)
        wait_for(lambda: any(tmp_path.glob("timbrel-*")) or alignment.done())
        daemon.process.send_signal(signal.SIGTERM)
        assert [event["label"] for event in finish(finishing, s16le(tones(("AA", 0.5))))] == ["AA"]
        assert [event.get("label") or event["code"] for event in rest(endless)] == ["IY", "shutting_down"]
        assert alignment.result().status_code == 200
        assert daemon.process.wait(60) == 0
        assert daemon.log == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.needs("openssl")
def test_tls_and_ctrl_c(tmp_path):
    cert, key = make_certificate(tmp_path)
    trust = ssl.create_default_context(cafile=cert)
    with running_daemon("--tls-cert", cert, "--tls-key", key) as daemon:
        assert daemon.url.startswith("https://")
        assert daemon.get("/healthz", verify=trust).status_code == 200
        with daemon.connect(ssl=trust) as client:
            client.send('{"sample_rate": 16000, "model": "piano-guitar"}')
            assert receive(client) == {"type": "ready"}
            daemon.process.send_signal(signal.SIGINT)
            assert rest(client)[-1]["code"] == "shutting_down"
        assert daemon.process.wait(60) == 0
