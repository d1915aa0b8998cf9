"""The text messages that a stream's client sends."""

import json
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, StrictBool, ValidationError

from timbrel.audio.samples import MAX_SAMPLE_RATE, MIN_SAMPLE_RATE
from timbrel.daemon.faults import Fault
from timbrel.daemon.settings import Limits

COMMANDS = ("eof", "hold", "resume", "jump", "song")
MAX_SONGS = 200
ESCAPED_CHARACTER = 12  # the most JSON that one character of lyrics can take


class Opening(BaseModel):
    """The first message."""

    sample_rate: int = Field(ge=MIN_SAMPLE_RATE, le=MAX_SAMPLE_RATE, description="Of the audio to come, in Hz.")
    encoding: Literal["s16le", "f32le"] = Field("s16le", description="Of the mono PCM to come: s16le or f32le.")
    model: str | None = Field(None, description="The model to label with, by a name from /v1/info.")
    lyrics: str | Annotated[list[str], Field(max_length=MAX_SONGS)] | None = Field(
        None, description="The text to follow, or a set list of texts."
    )
    language: str | None = Field(None, max_length=40, description="Of the lyrics; found from the text if left out.")
    mouth: StrictBool = Field(False, description="With a phoneme model: also send `mouth` events.")
    scores: StrictBool = Field(False, description="With a model: also send `scores` events, ten a second.")
    layout: StrictBool = Field(False, description="With lyrics: also send each song's lines and words.")


class Command(NamedTuple):
    name: str
    value: Any


def parse_opening(text: str | None, limits: Limits) -> Opening:
    if text is None:
        raise Fault("bad_request", "audio came before the first message, which is JSON with sample_rate and encoding")
    try:
        opening = Opening.model_validate(_parse_object(text, limits))
    except ValidationError as error:
        first = error.errors()[0]
        raise Fault("bad_request", f"{first['loc'][0]}: {first['msg'][0].lower()}{first['msg'][1:]}") from error
    if opening.lyrics is None and opening.model is None:
        raise Fault("bad_request", "the first message needs either model or lyrics")
    if opening.lyrics is not None:
        check_lyrics("".join(opening.lyrics), limits)
    return opening


def parse_command(text: str, limits: Limits) -> Command:
    message = _parse_object(text, limits)
    names = [name for name in COMMANDS if name in message]
    if len(names) != 1:
        raise Fault("bad_request", f"after the first, a text message holds one of {', '.join(COMMANDS)}")
    return Command(names[0], message[names[0]])


def check_lyrics(text: str, limits: Limits) -> None:
    if len(text) > limits.lyrics_characters:
        raise Fault("too_large", f"the lyrics are longer than the limit of {limits.lyrics_characters:,} characters")


def _parse_object(text: str, limits: Limits) -> dict[str, Any]:
    if len(text) > ESCAPED_CHARACTER * limits.lyrics_characters + 4096:
        raise Fault("too_large", f"the message is too long; lyrics may have {limits.lyrics_characters:,} characters")
    try:
        message = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Fault("bad_request", f"the message is not JSON: {error}") from error
    if not isinstance(message, dict):
        raise Fault("bad_request", "a text message must be a JSON object")
    return message
