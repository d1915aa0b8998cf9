"""What a song's file says about itself."""

from pathlib import Path
from typing import NamedTuple

from timbrel.lyrics.words import clean_text


class Tags(NamedTuple):
    title: str | None = None
    artist: str | None = None
    lyrics: str | None = None


def read_tags(path: Path) -> Tags:
    """Tags are a help and never a need, so a file whose tags cannot be read has none."""
    from tinytag import TinyTag, TinyTagException

    try:
        # Reading a pipe would take the start of the song from the decoder.
        tags = TinyTag.get(path, duration=False) if path.is_file() else None
    except TinyTagException, OSError:
        tags = None
    if tags is None:
        return Tags()
    title, artist = (" ".join(clean_text(text or "").split()) or None for text in (tags.title, tags.artist))
    lyrics = next((texts[0] for name, texts in tags.other.items() if "lyrics" in name or name == "uslt"), None)
    return Tags(title, artist, lyrics if lyrics and lyrics.strip() else None)
