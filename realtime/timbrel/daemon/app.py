"""The ASGI application: its routes, and the parts behind them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse, Response

from timbrel.daemon import reference
from timbrel.daemon.alignments import Alignments
from timbrel.daemon.catalogue import Catalogue
from timbrel.daemon.faults import Fault, as_fault
from timbrel.daemon.guard import Guard
from timbrel.daemon.metrics import Metrics
from timbrel.daemon.page_files import add_page
from timbrel.daemon.settings import Settings
from timbrel.daemon.sockets import Sockets
from timbrel.daemon.upload import read_form, read_lyrics
from timbrel.errors import TimbrelError
from timbrel.formats.lyrics import FORMATS
from timbrel.lyrics.alignment import DOUBTFUL_BELOW

TEXT_MEGABYTES = 4


class Daemon:
    def __init__(self, settings: Settings) -> None:
        self._limits = settings.limits
        self._metrics, self._catalogue = Metrics(), Catalogue(settings.models)
        self.sockets = Sockets(self._catalogue, self._limits, self._metrics)
        self._alignments = Alignments(self._catalogue.aligning_path, self._limits, self._metrics)
        self.app = FastAPI(
            title="Timbrel",
            version=version("timbrel"),
            description=reference.DESCRIPTION,
            docs_url=None,
            redoc_url=None,
            lifespan=self._lifespan,
            exception_handlers=dict.fromkeys((Fault, TimbrelError, HTTPException, OSError), self._refuse),
        )
        self._add_routes()
        self.app.add_middleware(Guard, settings=settings, metrics=self._metrics)
        if settings.allowed_origins:  # outermost, since a preflight request carries no token
            self.app.add_middleware(
                CORSMiddleware,
                allow_origins=settings.allowed_origins,
                allow_methods=("GET", "POST"),
                allow_headers=("Authorization",),
                allow_private_network=True,
                expose_headers=("Content-Disposition",),
            )

    async def healthz(self) -> dict[str, str]:
        """Whether the daemon takes work. It needs no token."""
        if self.sockets.draining:
            raise Fault("shutting_down", "the daemon is shutting down")
        return {"status": "ok"}

    async def metrics(self) -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def info(self) -> dict[str, Any]:
        """The live models with their labels, the formats of /v1/align, and the limits."""
        infos = {name: model.info for name, model in self._catalogue.models.items()}
        return {
            "version": self.app.version,
            "models": [{"name": name, "task": info.task, "labels": info.labels} for name, info in infos.items()],
            "formats": [{"name": name, "suffix": one.suffix} for name, one in FORMATS.items()],
            "doubtful_below": DOUBTFUL_BELOW,
            "limits": asdict(self._limits),
        }

    async def align(self, request: Request) -> Response:
        """Time lyrics to a song. The answer is the file, in the format asked for."""
        await self.healthz()
        return await self._alignments.answer(request)

    async def text(self, request: Request) -> Response:
        """A lyrics file as UTF-8, whichever encoding it was saved in."""
        async with read_form(request, replace(self._limits, upload_megabytes=TEXT_MEGABYTES)) as form:
            return PlainTextResponse(await read_lyrics(form, self._limits))

    def _add_routes(self) -> None:
        app, upload_faults = self.app, reference.faults("bad_request", "idle", "too_large", "bad_input")
        app.websocket("/v1/stream")(self.sockets.stream)
        app.websocket("/v1/view")(self.sockets.view)
        app.post(
            "/v1/align",
            openapi_extra=reference.form(reference.ALIGN_FIELDS, "audio", "lyrics"),
            responses=upload_faults | reference.faults("busy"),
        )(self.align)
        app.post(
            "/v1/text",
            openapi_extra=reference.form({"lyrics": reference.LYRICS_FIELD}, "lyrics"),
            responses=upload_faults,
            response_class=PlainTextResponse,
        )(self.text)
        app.get("/v1/info")(self.info)
        app.get("/healthz", responses=reference.faults("shutting_down"))(self.healthz)
        app.get("/metrics", response_class=PlainTextResponse)(self.metrics)
        add_page(app)
        reference.add_sockets(app.openapi())

    async def _refuse(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            fault = Fault("not_found", f"there is no {request.method} {request.url.path:.80}; /docs lists the routes")
            fault.status = error.status_code
        else:
            fault = as_fault(error)
        self._metrics.faults.labels(fault.code).inc()
        return fault.response()

    @asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        yield
        self.sockets.close()
        self._alignments.close()
