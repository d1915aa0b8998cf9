"""The parts of the OpenAPI document that FastAPI cannot find by itself."""

from typing import Any

from timbrel.daemon.faults import CODES
from timbrel.daemon.protocol import Opening

DESCRIPTION = """Live instrument and phoneme labels, lyrics alignment and singer following.
Times are seconds from the start of the audio. A daemon with a token wants `Authorization: Bearer TOKEN` or `?token=`.
Every fault is `{"type": "error", "code": ..., "message": ...}`."""

STREAM = """Send the JSON below, then binary mono PCM in messages of any length, then {"eof": 1}.
The daemon sends {"type": "ready"}, then one JSON event a message, and closes after the last.
With lyrics, {"hold": 1}, {"resume": 1}, {"jump": LINE} and {"song": NUMBER} steer the cursor.
Add ?key=KEY to let viewers watch."""
VIEW = "With ?key=KEY: the state of that stream, then its events. It needs no token, and takes no messages."

LYRICS_FIELD = {"type": "string", "description": "The words, as text or a file: plain, LRC, SRT or another format."}
ALIGN_FIELDS = {
    "audio": {"type": "string", "format": "binary", "description": "The song, or a video of it, as a file."},
    "lyrics": LYRICS_FIELD,
    "format": {"type": "string", "default": "json", "description": "A format from /v1/info; json if left out."},
    "language": {"type": "string", "description": "Such as en or fr; found from the text if left out."},
    "pins": {"type": "string", "description": 'Words that must start at given seconds, as JSON: {"4": 12.5}.'},
}
_FAULT_SCHEMA = {
    "type": "object",
    "properties": {"type": {"const": "error"}, "code": {"enum": list(CODES)}, "message": {"type": "string"}},
}


def form(fields: dict[str, Any], *required: str) -> dict[str, Any]:
    schema = {"type": "object", "properties": fields, "required": list(required)}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


def faults(*codes: str) -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": _FAULT_SCHEMA}}
    return {CODES[code][0]: {"description": code, "content": content} for code in codes}


def add_sockets(document: dict[str, Any]) -> None:
    """OpenAPI has no words for WebSockets, so they go in an extension."""
    document["x-websockets"] = {
        "/v1/stream": {"description": STREAM, "firstMessage": Opening.model_json_schema()},
        "/v1/view": {"description": VIEW},
    }
