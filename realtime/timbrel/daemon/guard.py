"""Who may use the daemon: checks of Host, Origin and the token, before anything else runs."""

import ipaddress
import socket
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from timbrel.daemon.faults import Fault
from timbrel.daemon.metrics import Metrics
from timbrel.daemon.settings import Settings

# These hold nothing but the page's own files. A viewer's key stands in for the token, and grants only watching.
PUBLIC_PATHS = ("/", "/view", "/docs", "/openapi.json", "/healthz", "/v1/view")
PUBLIC_FOLDER = "/page/"


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app, self._settings, self._metrics = app, settings, metrics
        machine = socket.gethostname()
        own_names = (machine, f"{machine}.local") if settings.token else ()
        self._names = {name.lower() for name in ("localhost", settings.host, *own_names, *settings.allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        fault = None if scope["type"] == "lifespan" else self._judge(HTTPConnection(scope))
        if fault is None:
            await self._app(scope, receive, send)
        else:
            self._metrics.faults.labels(fault.code).inc()
            await fault.response()(scope, receive, send)

    def _judge(self, connection: HTTPConnection) -> Fault | None:
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        if not self._knows_host(host):
            return Fault("forbidden", f"this daemon does not answer to the host {host!r:.80}; see --allow-host")
        if origin is not None and not self._trusts_origin(origin.lower(), host):
            return Fault("forbidden", f"pages from {origin!r:.80} may not use this daemon; see --allow-origin")
        path = connection.scope["path"]
        if self._settings.token is None or path in PUBLIC_PATHS or path.startswith(PUBLIC_FOLDER):
            return None
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":  # a browser's WebSocket cannot set a header
            token = connection.query_params.get("token", "")
        if compare_digest(token.encode(), self._settings.token.encode()):
            return None
        return Fault("unauthorized", "the token is missing or wrong")

    def _knows_host(self, host: str) -> bool:
        """A foreign page can point its own name at this machine, but it cannot pass for an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or bool(self._settings.token)
        except ValueError:
            return False

    def _trusts_origin(self, origin: str, host: str) -> bool:
        allowed = self._settings.allowed_origins
        return origin in (f"http://{host}", f"https://{host}", *allowed) or "*" in allowed
