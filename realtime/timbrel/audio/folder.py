"""The audio files in a folder."""

from pathlib import Path

AUDIO_SUFFIXES = frozenset(
    (
        ".wav",
        ".aif",
        ".aiff",
        ".aifc",
        ".flac",
        ".mp3",
        ".ogg",
        ".oga",
        ".opus",
        ".m4a",
        ".aac",
        ".caf",
        ".mp4",
        ".webm",
    )
)


def audio_files(folder: Path) -> list[Path]:
    """Every audio file under a folder, without hidden ones such as the `._name.wav` that macOS leaves."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )
