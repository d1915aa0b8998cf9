"""Serving the page's files."""

from pathlib import Path

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response

FOLDER = Path(__file__).with_name("page")
ADDRESSES = {"index.html": "/", "view.html": "/view", "docs.html": "/docs"}
# Stated here, since Windows takes them from its registry, where .js is often plain text.
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src blob:; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def add_page(app: FastAPI) -> None:
    """One route for each file, so no address is ever turned into a path."""
    for path in FOLDER.iterdir():
        if path.suffix in MEDIA_TYPES:
            _add_file(app, path)


def _add_file(app: FastAPI, path: Path) -> None:
    content = path.read_bytes()

    async def send_file(_: Request) -> Response:
        return Response(content, media_type=MEDIA_TYPES[path.suffix], headers=HEADERS)

    app.add_route(ADDRESSES.get(path.name, f"/page/{path.name}"), send_file, include_in_schema=False)
