"""`timbrel serve`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from timbrel.daemon.settings import Limits, Settings
from timbrel.errors import TimbrelError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def _limit(flag: str, name: str, meaning: str, *, whole: bool = True) -> Callable[[Any], Any]:
    kind = click.IntRange(1) if whole else click.FloatRange(0, min_open=True)
    return click.option(flag, name, type=kind, default=getattr(Limits, name), metavar="N", help=meaning)


@click.command("serve", context_settings={"show_default": True})
@click.option("--host", default=Settings.host, help="Address to listen on. Any but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65_535), default=Settings.port, metavar="P", help="0 picks a free one.")
@click.option("--token", envvar="TIMBREL_TOKEN", show_envvar=True, help="Secret that clients must send.")
@click.option("--allow-origin", metavar="URL", multiple=True, help="Let pages from this site use it. May repeat.")
@click.option("--allow-host", metavar="NAME", multiple=True, help="Also answer to this host name. May repeat.")
@click.option("--tls-cert", type=FILE, help="Serve HTTPS with this PEM certificate.")
@click.option("--tls-key", type=FILE, help="Its private key, unless that is in the same file.")
@click.option("--model", metavar="[NAME=]FILE", multiple=True, help="Also serve your own model. May repeat.")
@_limit("--max-upload", "upload_megabytes", "Megabytes in an upload.")
@_limit("--max-minutes", "audio_minutes", "Minutes of audio in an upload.", whole=False)
@_limit("--max-lyrics", "lyrics_characters", "Characters in lyrics or a set list.")
@_limit("--max-message", "message_megabytes", "Megabytes in a WebSocket message.")
@_limit("--max-streams", "streams", "Live streams at once.")
@_limit("--max-alignments", "alignments", "Alignments uploading, waiting or running.")
@_limit("--max-idle", "idle_seconds", "Seconds that a stream or upload may send nothing.", whole=False)
@click.option(
    "--drain",
    type=click.FloatRange(0),
    default=Settings.drain_seconds,
    metavar="SECONDS",
    help="How long live streams may go on after SIGTERM.",
)
def command(
    host: str,
    port: int,
    token: str | None,
    allow_origin: tuple[str, ...],
    allow_host: tuple[str, ...],
    tls_cert: Path | None,
    tls_key: Path | None,
    model: tuple[str, ...],
    drain: float,
    **limits: Any,
) -> None:
    """Run the daemon and its karaoke page."""
    if tls_key and not tls_cert:
        raise TimbrelError("--tls-key needs --tls-cert")
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise TimbrelError("the token goes in an HTTP header, so it must be ASCII without spaces")
    settings = Settings(
        host=host,
        port=port,
        token=token or None,
        allowed_origins=[_origin(url) for url in allow_origin],
        allowed_hosts=allow_host,
        tls_cert=tls_cert,
        tls_key=tls_key,
        models=_named_models(model),
        drain_seconds=drain,
        limits=Limits(**limits),
    )
    from timbrel.daemon.server import serve

    serve(settings, lambda address: click.echo(f"Timbrel is at {address} (Ctrl-C stops it)", err=True))


def _origin(url: str) -> str:
    """As browsers write it: in small letters, with no path and no default port."""
    parts = urlsplit(url.lower())
    if url != "*" and not (parts.scheme and parts.netloc):
        raise TimbrelError(f"--allow-origin takes a site's address, such as https://example.org, not {url!r}")
    return url if url == "*" else f"{parts.scheme}://{parts.netloc.removesuffix(DEFAULT_PORTS.get(parts.scheme, ''))}"


def _named_models(entries: Sequence[str]) -> dict[str, Path]:
    models: dict[str, Path] = {}
    for entry in entries:
        name, _, path = (Path(entry).stem, "", entry) if Path(entry).is_file() else entry.partition("=")
        if not name or not Path(path).is_file():
            raise TimbrelError(f"--model takes an .onnx file, and there is no file {path or entry}")
        if name in models:
            raise TimbrelError(f"two models are called {name}; name them with --model NAME=FILE")
        models[name] = Path(path).absolute()
    return models
