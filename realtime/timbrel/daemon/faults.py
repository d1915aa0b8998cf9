"""Refusals, as clients see them on a socket and over HTTP."""

import logging
from typing import Any

from starlette.responses import JSONResponse

from timbrel.audio.file import TooLongError
from timbrel.errors import TimbrelError

# Each code's HTTP status and WebSocket close code.
CODES = {
    "bad_request": (400, 1008),
    "bad_command": (400, 1008),
    "unauthorized": (401, 1008),
    "forbidden": (403, 1008),
    "not_found": (404, 1008),
    "idle": (408, 1008),
    "key_in_use": (409, 1008),
    "too_large": (413, 1009),
    "unknown_model": (422, 1008),
    "bad_input": (422, 1007),
    "too_slow": (429, 1008),
    "internal": (500, 1011),
    "busy": (503, 1013),
    "shutting_down": (503, 1012),
}
RETRY_SECONDS = 5


class Fault(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message
        self.status, self.close_code = CODES[code]

    def to_dict(self) -> dict[str, Any]:
        return {"type": "error", "code": self.code, "message": self.message}

    def response(self) -> JSONResponse:
        headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_SECONDS)}}
        return JSONResponse(self.to_dict(), self.status, headers.get(self.status))


def as_fault(error: BaseException) -> Fault:
    """What to tell a client. A bug goes to the log, and the client learns no more than that there was one."""
    if isinstance(error, Fault):
        return error
    if isinstance(error, TimbrelError):
        return Fault("too_large" if isinstance(error, TooLongError) else "bad_input", str(error))
    logging.getLogger("timbrel").error("a request failed", exc_info=error)
    return Fault("internal", "the daemon failed on this request; its log has the cause")
