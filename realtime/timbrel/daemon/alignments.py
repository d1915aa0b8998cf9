"""`POST /v1/align`: takes uploads, and has them aligned one at a time in another process."""

import asyncio
import json
import multiprocessing
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response

from timbrel.daemon import align_worker
from timbrel.daemon.align_worker import Order
from timbrel.daemon.faults import Fault
from timbrel.daemon.metrics import Metrics
from timbrel.daemon.settings import MEGABYTE, Limits
from timbrel.daemon.upload import read_form, read_lyrics, text_field
from timbrel.formats.lyrics import format_named


class Alignments:
    def __init__(self, model: Path | None, limits: Limits, metrics: Metrics) -> None:
        self._model, self._limits, self._metrics = model, limits, metrics
        self._admitted = 0
        self._turn = asyncio.Lock()
        self._worker: ProcessPoolExecutor | None = None
        metrics.alignments.set_function(lambda: self._admitted)

    async def answer(self, request: Request) -> Response:
        if self._admitted >= self._limits.alignments:
            raise Fault("busy", f"the daemon has its limit of {self._limits.alignments} alignments; try again later")
        self._admitted += 1
        try:
            async with read_form(request, self._limits) as form:
                return await self._answer(request, form)
        finally:
            self._admitted -= 1

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown(cancel_futures=True)

    async def _answer(self, request: Request, form: FormData) -> Response:
        audio = form.get("audio")
        if not isinstance(audio, UploadFile):
            raise Fault("bad_request", "the form needs audio, as an uploaded file")
        lyric_format = format_named(text_field(form, "format") or "json")
        order = Order(
            name=PureWindowsPath(audio.filename or "").name or "audio",  # only a label; either kind of slash is cut
            lyrics=await read_lyrics(form, self._limits),
            language=text_field(form, "language"),
            format=lyric_format.name,
            pins=_parse_pins(text_field(form, "pins")),
            model=self._model,
            max_seconds=60 * self._limits.audio_minutes,
        )
        async with self._turn:
            if await request.is_disconnected():
                raise Fault("bad_request", "the client left before its turn")
            text = await self._align(audio, order)
        file_name = quote(PureWindowsPath(order.name).stem + lyric_format.suffix)
        headers = {"Content-Disposition": f"attachment; filename*=utf-8''{file_name}"}
        return Response(text.encode(errors="replace"), media_type=lyric_format.media_type, headers=headers)

    async def _align(self, audio: UploadFile, order: Order) -> str:
        with tempfile.TemporaryDirectory(prefix="timbrel-") as folder, self._metrics.alignment_time.time():
            path = Path(folder) / "audio"
            with path.open("wb") as copy:
                await asyncio.to_thread(shutil.copyfileobj, audio.file, copy, MEGABYTE)
            try:
                return await self._run(path, order)
            except BrokenProcessPool:  # it may have died while idle, through no fault of this song
                return await self._run(path, order)

    async def _run(self, path: Path, order: Order) -> str:
        if self._worker is None:
            self._worker = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), align_worker.start)
        try:
            job = await asyncio.to_thread(self._worker.submit, align_worker.run, path, order)
            return await asyncio.wrap_future(job)
        except BrokenProcessPool:
            self._worker = None
            raise


def _parse_pins(text: str | None) -> dict[int, float] | None:
    try:
        return None if text is None else {int(index): float(time) for index, time in json.loads(text).items()}
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise Fault("bad_request", 'pins is a JSON object of word numbers and seconds, such as {"4": 12.5}') from error
