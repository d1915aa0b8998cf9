"""Songs on disk: finding their lyrics, and timing them."""

import os
import re
import unicodedata
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from timbrel.audio.folder import AUDIO_SUFFIXES
from timbrel.errors import TimbrelError
from timbrel.karaoke.tags import read_tags
from timbrel.lyrics.alignment import Alignment
from timbrel.lyrics.text import Lyrics, parse_lyrics, read_lyrics

LYRICS_SUFFIXES = (".txt", ".lrc", ".elrc", ".srt", ".vtt", ".ttml", ".ass")
_BEST_AUDIO_FIRST = (".flac", ".wav", *sorted(AUDIO_SUFFIXES - {".mp4", ".webm"}), ".wma", ".mp4", ".mkv", ".webm")
_STEM_NAME = re.compile(r"(?:^|[\W_])(?:vocals|instrumental|instr|voc|accompaniment|karaoke)\W*$")
_LONE_NAMES = ("lyrics", "song")


def find_songs(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each song in or under `folder`, with the files that may be its lyrics, the likeliest first."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from _pair([Path(parent, name) for name in sorted(names) if not name.startswith(".")])


def lyrics_beside(audio: Path) -> list[Path]:
    pairs = _pair(sorted(audio.parent.glob("*")))
    return next((lyrics for song, lyrics in pairs if _key(song) == _key(audio)), [])


def _pair(paths: Sequence[Path]) -> Iterator[tuple[Path, list[Path]]]:
    lyrics: dict[str, list[Path]] = {}
    for path in _with_suffixes(paths, LYRICS_SUFFIXES):
        lyrics.setdefault(_key(path), []).append(path)
    # One song in several formats is heard once, and its stems are no songs of their own.
    songs = {path.stem.casefold(): path for path in reversed(_with_suffixes(paths, _BEST_AUDIO_FIRST))}
    whole = [path for name, path in songs.items() if _key(path) in lyrics or not _STEM_NAME.search(name)]
    for path in sorted(whole or songs.values()):
        alone = [each for name in _LONE_NAMES for each in lyrics.get(name, [])] if len(whole) == 1 else []
        yield path, lyrics.get(_key(path), []) + alone


def _with_suffixes(paths: Sequence[Path], suffixes: Sequence[str]) -> list[Path]:
    found = [path for path in paths if path.suffix.lower() in suffixes]
    return sorted(found, key=lambda path: suffixes.index(path.suffix.lower()))


def _key(path: Path) -> str:
    """Names match whatever their case, spacing and accents' encoding, and "song lyrics" matches "song"."""
    name = unicodedata.normalize("NFKC", path.stem).casefold()
    return re.sub(r"(?<=.) lyrics$", "", re.sub(r"[\s_.()\[\]-]+", " ", name).strip())


def choose_lyrics(candidates: Sequence[Path], outputs: Container[Path] = ()) -> Path | None:
    """The likeliest file that is not one of Timbrel's own outputs."""
    return next((path for path in candidates if path not in outputs), None)


def song_lyrics(audio: Path, lyrics: Path | None, language: str | None) -> Lyrics:
    """The lyrics in a file, or else those in the song's tags."""
    if lyrics:
        return read_lyrics(lyrics, language)
    if text := read_tags(audio).lyrics:
        return parse_lyrics(text, language)
    raise TimbrelError(f"{audio} has no lyrics in its tags, and no {audio.stem}.txt lies beside it")


def time_song(
    audio: Path,
    lyrics: Lyrics,
    *,
    model: str | None = None,
    vocals: Path | None = None,
    notes: bool = False,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Alignment:
    """`align`, with the title and artist from the song's tags, and with its `notes` if wanted."""
    from timbrel.lyrics.aligner import align

    alignment = with_song(align(audio, lyrics, model=model, vocals=vocals, threads=threads, progress=progress), audio)
    if notes:
        from timbrel.karaoke.notes import add_notes

        alignment = add_notes(alignment, vocals or audio)
    return alignment


def with_song(alignment: Alignment, audio: Path) -> Alignment:
    tags = read_tags(audio)
    return replace(
        alignment, audio=str(audio), title=alignment.title or tags.title, artist=alignment.artist or tags.artist
    )
