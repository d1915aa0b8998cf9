"""Timing a whole folder of songs, in parallel, without ever replacing a file that Timbrel did not write."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from timbrel import files
from timbrel.errors import TimbrelError
from timbrel.formats.ass_style import Style
from timbrel.formats.lyrics import Format, render_file
from timbrel.karaoke.ledger import Entry, Ledger, digest
from timbrel.karaoke.songs import choose_lyrics, find_songs, song_lyrics, time_song
from timbrel.karaoke.tags import read_tags

# Each worker holds a model and a song, some hundreds of megabytes.
_MOST_DEFAULT_JOBS = 8


@dataclass(frozen=True)
class Settings:
    formats: Sequence[Format]
    language: str | None = None
    model: str | None = None
    style: Style | None = None


@dataclass
class Song:
    """`wanted` are the files to write, and `kept` those left alone because they are the user's."""

    audio: Path
    lyrics: Path | None
    recipe: str = ""
    wanted: dict[Path, Format] = field(default_factory=dict)
    kept: list[Path] = field(default_factory=list)
    entry: Entry | None = None
    error: str | None = None

    @property
    def rank(self) -> float:
        """Failures are the worst, and songs of which nothing is known the least pressing."""
        return -1.0 if self.error else self.entry.confidence if self.entry else 2.0


class _Timed(NamedTuple):
    texts: dict[Path, str]
    entry: Entry


def align_folder(
    folder: Path,
    output: Path,
    settings: Settings,
    *,
    jobs: int | None = None,
    redo: bool = False,
    progress: Callable[[float], None] | None = None,
) -> list[Song]:
    """Time each song that is not done yet, or each with `redo`, and return them all, the worst first."""
    found = list(find_songs(folder))
    if not found:
        raise TimbrelError(f"there are no songs in {folder}")
    _make_folder(output)
    if output.samefile(folder):
        output = folder
    ledger = Ledger(output)
    own = ledger if output == folder else Ledger(folder)
    songs = [Song(audio, choose_lyrics(candidates, own)) for audio, candidates in found]
    for song in songs:
        try:
            _plan(song, output / song.audio.relative_to(folder), settings, ledger, redo)
        except OSError as error:
            song.error = f"cannot read {error.filename}: {error.strerror}"

    pending = [song for song in songs if song.wanted and not song.error]
    for done, (song, result) in enumerate(_time_all(pending, settings, jobs), 1):
        try:
            _save(song, result(), ledger)
        except TimbrelError as error:
            song.error = str(error)
        except BrokenProcessPool, MemoryError:
            song.error = "its worker was stopped, perhaps for lack of memory: run again with fewer --jobs"
        except Exception as error:  # a fault in one song must not cost the rest of a night's run
            song.error = f"{type(error).__name__}: {error}"
        if progress:
            progress(done / len(pending))
    return sorted(songs, key=lambda song: song.rank)


def _plan(song: Song, target: Path, settings: Settings, ledger: Ledger, redo: bool) -> None:
    lyrics = song.lyrics.read_bytes() if song.lyrics else (read_tags(song.audio).lyrics or "").encode(errors="replace")
    audio = song.audio.stat()
    made_from = (audio.st_size, int(audio.st_mtime), settings.language, settings.model, settings.style)
    song.recipe = digest(lyrics + repr(made_from).encode())
    for format in settings.formats:
        path = target.with_suffix(format.suffix)
        # A .txt beside a song is taken for its lyrics, and a .lrc or .srt may be the lyrics that are being timed.
        if format.name == "ultrastar":
            path = target.with_suffix(".ultrastar.txt")
        elif song.lyrics and path.exists() and path.samefile(song.lyrics):
            path = target.with_suffix(f".timed{format.suffix}")
        entry = ledger.entry(path)
        if path.exists() and not entry:
            song.kept.append(path)
        elif entry and entry.recipe == song.recipe and not redo:
            song.entry = entry
        else:
            song.wanted[path] = format


def _time_all(
    songs: Sequence[Song], settings: Settings, jobs: int | None
) -> Iterator[tuple[Song, Callable[[], _Timed]]]:
    """Each song as it is finished, with a call that gives its result or raises its error."""
    cores = os.process_cpu_count() or 1
    workers = min(jobs or min(cores, _MOST_DEFAULT_JOBS), len(songs))
    if workers <= 1:
        yield from ((song, partial(_time, song, settings, None)) for song in songs)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        futures = {pool.submit(_time, song, settings, max(cores // workers, 1)): song for song in songs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """A worker ends quietly at Ctrl-C, and does not outlive a run that is killed."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()


def _time(song: Song, settings: Settings, threads: int | None) -> _Timed:
    lyrics = song_lyrics(song.audio, song.lyrics, settings.language)
    notes = any(format.name == "ultrastar" for format in song.wanted.values())
    alignment = time_song(song.audio, lyrics, model=settings.model, notes=notes, threads=threads)
    texts = {path: render_file(alignment, path, format, settings.style) for path, format in song.wanted.items()}
    return _Timed(texts, Entry(song.recipe, alignment.confidence, sum(line.doubtful for line in alignment.lines)))


def _save(song: Song, timed: _Timed, ledger: Ledger) -> None:
    for path, text in timed.texts.items():
        # The user may have edited the file while the run went on.
        if path.exists() and not ledger.entry(path):
            song.kept.append(path)
            continue
        _make_folder(path.parent)
        ledger.record(path, text, timed.entry)
        files.write_text(path, text)
    song.entry = timed.entry


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TimbrelError(f"cannot make the folder {folder}: {error.strerror}") from error
