import pytest
from websockets.exceptions import InvalidStatus

from support.daemon import receive, running_daemon

TOKEN = "open-sesame-0123456789"
FRIEND = "https://friend.example"


@pytest.fixture(scope="module")
def locked():
    arguments = ("--token", TOKEN, "--allow-origin", "https://Friend.example:443/app", "--allow-host", "stage.example")
    with running_daemon(*arguments) as running:
        yield running
        assert running.log == ""


def handshake_status(daemon, path="/v1/stream", **options):
    try:
        with daemon.connect(path, **options):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("evil.example", 403), ("127.0.0.1.evil.example", 403), ("[", 403)],
)
def test_only_this_machines_names_are_answered(daemon, host, status):
    assert daemon.get("/v1/info", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("origin", ["https://evil.example", "null", "http://127.0.0.1:1"])
def test_a_foreign_page_is_refused(daemon, origin):
    assert daemon.request("POST", "/v1/align", headers={"Origin": origin}).status_code == 403
    assert handshake_status(daemon, origin=origin) == 403
    assert handshake_status(daemon, origin=daemon.url) == 101


def test_work_and_metrics_need_the_token(locked):
    for method, path in (("GET", "/metrics"), ("GET", "/v1/info"), ("POST", "/v1/align"), ("POST", "/v1/text")):
        assert locked.request(method, path, params={"token": "wrông"}).status_code == 401
    assert locked.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert handshake_status(locked) == 401
    assert handshake_status(locked, f"/v1/stream?token={TOKEN}") == 101


def test_the_page_health_and_a_viewer_need_no_token(locked):
    assert [locked.get(path).status_code for path in ("/", "/page/app.js", "/healthz")] == [200] * 3
    with (
        locked.stream(f"/v1/stream?token={TOKEN}&key={'k' * 16}", model="piano-guitar"),
        locked.connect(f"/v1/view?key={'k' * 16}") as viewer,
    ):
        assert receive(viewer) == {"type": "ready"}


def test_named_hosts_and_origins_are_let_in(locked):
    assert locked.get("/healthz", headers={"Host": "stage.example"}).status_code == 200
    assert locked.get("/healthz", headers={"Host": "evil.example"}).status_code == 403
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = locked.request("OPTIONS", "/v1/align", headers={"Origin": FRIEND} | asking)
    assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (200, FRIEND)
    assert handshake_status(locked, f"/v1/stream?token={TOKEN}", origin=FRIEND) == 101
    assert handshake_status(locked, origin=FRIEND) == 401
    assert handshake_status(locked, f"/v1/stream?token={TOKEN}", origin="https://evil.example") == 403
