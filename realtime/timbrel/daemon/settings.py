"""What the operator decides, and the limits that clients meet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Limits:
    upload_megabytes: int = 500
    audio_minutes: float = 90  # decoded length of one upload
    lyrics_characters: int = 100_000  # of one song, or of a whole set list
    message_megabytes: int = 32
    streams: int = 128
    viewers: int = 64  # of one stream
    alignments: int = 16  # uploading, waiting or running
    idle_seconds: float = 30
    unread_events: int = 20_000


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8765
    token: str | None = None
    allowed_origins: Sequence[str] = ()
    allowed_hosts: Sequence[str] = ()
    tls_cert: Path | None = None
    tls_key: Path | None = None
    models: Mapping[str, Path] = field(default_factory=dict)  # the operator's own, by the names that clients use
    drain_seconds: float = 5  # how long live streams may go on after SIGTERM
    limits: Limits = Limits()
