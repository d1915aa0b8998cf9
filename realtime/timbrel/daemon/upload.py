"""Reading a multipart form within the limits, and knowing when it was cut short."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from timbrel.daemon.faults import Fault
from timbrel.daemon.protocol import check_lyrics
from timbrel.daemon.settings import MEGABYTE, Limits
from timbrel.files import decode_text

MAX_PARTS = 8
CHARACTER_BYTES = 4
CUT_OFF = "the upload was cut off before its end"


class _Parser(MultiPartParser):
    """Starlette takes a body that lacks its last boundary as whole, and would pass on half a song."""

    ended = False

    def on_end(self) -> None:
        self.ended = True


@asynccontextmanager
async def read_form(request: Request, limits: Limits) -> AsyncIterator[FormData]:
    """The form's files are deleted when the block ends."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise Fault("bad_request", "send a multipart form, with audio as a file and lyrics as a file or text")
    parser = _Parser(
        request.headers,
        _body(request, limits),
        max_files=MAX_PARTS,
        max_fields=MAX_PARTS,
        max_part_size=limits.upload_megabytes * MEGABYTE // MAX_PARTS,
    )
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise Fault("bad_request", f"the form cannot be read: {error.message}") from error
    try:
        if not parser.ended:
            raise Fault("bad_request", CUT_OFF)
        yield form
    finally:
        await form.close()


def text_field(form: FormData, name: str) -> str | None:
    value = form.get(name)
    if isinstance(value, UploadFile):
        raise Fault("bad_request", f"{name} must be text, not a file")
    return value or None


async def read_lyrics(form: FormData, limits: Limits) -> str:
    lyrics = form.get("lyrics")
    if lyrics is None:
        raise Fault("bad_request", "the form has no lyrics")
    if isinstance(lyrics, UploadFile):
        if (lyrics.size or 0) > CHARACTER_BYTES * limits.lyrics_characters:
            raise Fault("too_large", f"the lyrics are longer than the limit of {limits.lyrics_characters:,} characters")
        lyrics = await asyncio.to_thread(decode_text, await lyrics.read(), name="the lyrics file")
    check_lyrics(lyrics, limits)
    return lyrics


async def _body(request: Request, limits: Limits) -> AsyncGenerator[bytes]:
    stated = int(request.headers.get("content-length", 0))
    chunks, size = request.stream(), 0
    while max(stated, size) <= limits.upload_megabytes * MEGABYTE:
        try:
            async with asyncio.timeout(limits.idle_seconds):
                chunk = await anext(chunks, None)
        except TimeoutError:
            raise Fault("idle", f"the upload stood still for {limits.idle_seconds:g} s") from None
        except ClientDisconnect:
            raise Fault("bad_request", CUT_OFF) from None
        if chunk is None:
            return
        size += len(chunk)
        yield chunk
    raise Fault("too_large", f"the upload is larger than the limit of {limits.upload_megabytes} MB")
