"""A real daemon on a free loopback port, and a small client."""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from support.command import TIMBREL

PATIENCE = 60  # seconds; only a broken test waits this long


class Daemon:
    def __init__(self, process, url, log):
        self.process, self.url, self._log = process, url, log
        self.port = int(url.rpartition(":")[2])

    @property
    def log(self):
        """What it printed after its first line."""
        return os.pread(self._log.fileno(), 1 << 20, 0).decode().partition("\n")[2]

    def request(self, method, path, **options):
        return httpx.request(
            method, self.url + path, **{"timeout": PATIENCE, "trust_env": False, "verify": False} | options
        )

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def align(self, audio, lyrics, name="song.wav", **fields):
        return self.request("POST", "/v1/align", files={"audio": (name, audio)}, data={"lyrics": lyrics} | fields)

    def connect(self, path="/v1/stream", **options):
        return connect("ws" + self.url.removeprefix("http") + path, proxy=None, open_timeout=PATIENCE, **options)

    @contextmanager
    def stream(self, path="/v1/stream", **opening):
        with self.connect(path, max_queue=None) as client:
            client.send(json.dumps({"sample_rate": 16000, "encoding": "s16le"} | opening))
            assert receive(client) == {"type": "ready"}
            yield client

    def metric(self, name):
        return float(re.search(rf"^{re.escape(name)} (\S+)$", self.get("/metrics").text, re.M)[1])


@contextmanager
def running_daemon(*arguments, **options):
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([TIMBREL, "serve", "--port", "0", *map(str, arguments)], stderr=log, **options)
        try:
            first = wait_for(lambda: (text := os.pread(log.fileno(), 4096, 0).decode()).endswith("\n") and text)
            address = re.search(r"Timbrel is at (\S+)/", first)
            assert address, first
            yield Daemon(process, address[1], log)
        finally:
            process.kill()
            process.wait()


def with_tone_model(path):
    """Arguments that put the tone model in place of the shipped phoneme models."""
    return [part for name in ("phonemes", "phonemes-align") for part in ("--model", f"{name}={path}")]


def receive(client, kind=None):
    """The next event, or the next one of a kind."""
    while (event := json.loads(client.recv(PATIENCE)))["type"] != kind and kind:
        pass
    return event


def rest(client):
    """All events until the daemon closes the socket."""
    events = []
    with suppress(ConnectionClosed):
        while True:
            events.append(receive(client))
    return events


def finish(client, data=b"", piece=640):
    for first in range(0, len(data), piece):
        client.send(data[first : first + piece])
    client.send('{"eof": 1}')
    return rest(client)


def wait_for(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def make_certificate(folder):
    cert, key = folder / "cert.pem", folder / "key.pem"
    subject = ["-subj", "/CN=timbrel", "-addext", "subjectAltName=IP:127.0.0.1"]
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, *subject]
    subprocess.run(make, check=True, capture_output=True)
    return cert, key
