"""Running the application: the listening socket, TLS, and an orderly end."""

import errno
import ipaddress
import os
import signal
import socket
import ssl
import sys
from collections.abc import Callable
from types import FrameType

import uvicorn

from timbrel.daemon.app import Daemon
from timbrel.daemon.settings import MEGABYTE, Settings
from timbrel.errors import TimbrelError

# A thread that wants the interpreter waits this long for a busy one. Python's 5 ms, paid at each of a batch's
# many calls, would let the reading of one client's lyrics stall every live stream.
SWITCH_SECONDS = 0.0005
FINISH_SECONDS = 300  # for alignments that are under way at the end


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, daemon: Daemon, drain_seconds: float) -> None:
        super().__init__(config)
        self._daemon, self._drain_seconds = daemon, drain_seconds

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """SIGTERM lets streams go on a little, Ctrl-C cuts them short, and Ctrl-C again waits for nothing."""
        if sig == signal.SIGINT:
            if self.should_exit:
                os._exit(128 + sig)
            self._drain_seconds = 0
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:  # a proxy then sends new work to the other daemons
            server.close()
        await self._daemon.sockets.drain(self._drain_seconds)
        await super().shutdown(sockets)


def serve(settings: Settings, announce: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C. `announce` gets the address, once clients can connect to it."""
    with _listen(settings) as listener:
        daemon = Daemon(settings)
        config = uvicorn.Config(
            daemon.app,
            ws="websockets-sansio",
            # Twice the limit, so that a message a little too long still gets an event that says so.
            ws_max_size=2 * settings.limits.message_megabytes * MEGABYTE,
            ws_per_message_deflate=False,
            ws_ping_timeout=None,  # a pong may wait behind queued audio; the idle limit finds dead streams
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            timeout_graceful_shutdown=FINISH_SECONDS,
            access_log=False,  # addresses can hold tokens and keys
            log_level="warning",
            server_header=False,
        )
        try:
            config.load()
        except ssl.SSLError as error:
            raise TimbrelError("the TLS certificate and its key must be PEM files that belong together") from error
        sys.setswitchinterval(SWITCH_SECONDS)
        server = _Server(config, daemon, settings.drain_seconds)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        announce(_address(settings, listener))
        server.run([listener])


def _listen(settings: Settings) -> socket.socket:
    try:
        found = socket.getaddrinfo(
            settings.host or None, settings.port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
    except (OSError, UnicodeError) as error:
        raise TimbrelError(f"cannot find the address {settings.host!r}") from error
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if not settings.token and not ipaddress.ip_address(address[0]).is_loopback:
        raise TimbrelError(f"other machines can reach {address[0]}, so it needs a token: set TIMBREL_TOKEN or --token")
    listener = socket.socket(family, kind, protocol)
    try:
        if os.name == "posix":  # on Windows this option would let two daemons share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise TimbrelError(f"port {settings.port} is in use; pick another with --port") from error
        raise TimbrelError(f"cannot listen on {settings.host} port {settings.port}: {error.strerror}") from error
    return listener


def _address(settings: Settings, listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"{'https' if settings.tls_cert else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"
