"""Events as OSC messages, for stage and animation software."""

from collections.abc import Iterable
from contextlib import suppress

from pythonosc.udp_client import SimpleUDPClient

from timbrel.errors import TimbrelError
from timbrel.events import Event


class OscSender:
    """Sends `/timbrel/TYPE` over UDP, with the event's other fields as arguments, in their order."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        if not port.isdecimal() or not 0 < int(port) < 65_536:
            raise TimbrelError(f"an OSC address is PORT or HOST:PORT, such as 9000, not {address!r}")
        try:
            self._client = SimpleUDPClient(host.strip("[]") or "127.0.0.1", int(port))
        except (OSError, UnicodeError) as error:
            raise TimbrelError(f"cannot find the OSC host {host!r}") from error

    def send(self, events: Iterable[Event]) -> None:
        for event in events:
            fields = event.to_dict()
            address = f"/timbrel/{fields.pop('type')}"
            arguments = [item for value in fields.values() for item in (value if isinstance(value, list) else [value])]
            # A receiver that is off, or a network that is down for a moment, must not stop the show.
            with suppress(OSError):
                self._client.send_message(address, arguments)
