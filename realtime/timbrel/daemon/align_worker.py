"""The process that aligns. It has its own interpreter and a low priority, so live streams never wait for it."""

import hashlib
import multiprocessing
import os
import signal
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from timbrel.lyrics.aligner import align_heard, as_lyrics, hear
from timbrel.lyrics.hearing import Heard

NICENESS = 15
REMEMBERED_SONGS = 4

# Phoneme scores, not audio, and only of songs whose client means to move pins; by the hash of the file.
_remembered: dict[bytes, Heard] = {}


@dataclass(frozen=True)
class Order:
    name: str
    lyrics: str
    language: str | None
    format: str
    pins: dict[int, float] | None
    model: Path | None
    max_seconds: float


def start() -> None:
    # A terminal or a service manager signals the whole group; the daemon decides when this process ends.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_end_with_daemon, daemon=True).start()


def run(audio: Path, order: Order) -> str:
    lyrics = as_lyrics(order.lyrics, order.language)  # bad lyrics are refused before the costly part
    heard = _hear(audio, order) if order.pins is None else _hear_once(audio, order)
    alignment = replace(align_heard(heard, lyrics, pins=order.pins), audio=order.name)
    if order.format == "ultrastar":
        from timbrel.karaoke.notes import add_notes

        with audio.open("rb") as file:
            alignment = add_notes(alignment, file)
    return alignment.dumps(order.format)


def _hear(audio: Path, order: Order) -> Heard:
    with audio.open("rb") as file:  # not by its path, which an error would tell the client
        return hear(file, model=order.model, max_seconds=order.max_seconds)


def _hear_once(audio: Path, order: Order) -> Heard:
    with audio.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    heard = _remembered[digest] = _remembered.pop(digest) if digest in _remembered else _hear(audio, order)
    if len(_remembered) > REMEMBERED_SONGS:
        del _remembered[next(iter(_remembered))]
    return heard


def _end_with_daemon() -> None:
    daemon = multiprocessing.parent_process()
    assert daemon
    daemon.join()
    os._exit(1)
