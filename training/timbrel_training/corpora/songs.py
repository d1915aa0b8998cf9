"""Songs whose words have known times: one folder each, with an UltraStar chart or in JamendoLyrics' layout."""

import math
from dataclasses import dataclass
from pathlib import Path

from timbrel.errors import TimbrelError
from timbrel.files import StrPath, read_text
from timbrel.formats import ultrastar
from timbrel.lyrics.words import word_spans
from timbrel_training.corpora.index import audio_files, read_table

USUAL_LAST_WORD = 0.5  # seconds, for a line's last word where only starts are given


@dataclass(frozen=True)
class Song:
    """`starts`, `ends` and `lines` have one entry for each word of `lyrics`."""

    name: str
    audio: Path
    lyrics: str
    starts: tuple[float, ...]
    ends: tuple[float, ...]
    lines: tuple[int, ...]


def read_songs(data: StrPath) -> list[Song]:
    """Every song under a folder: `lyrics.txt` with `words.csv`, or an UltraStar `song.txt`, beside its audio."""
    data = Path(data)
    folders = sorted({path.parent for name in ("words.csv", "song.txt") for path in data.rglob(name)})
    if not folders:
        raise TimbrelError(f"{data} holds no songs: each needs a folder with song.txt, or lyrics.txt and words.csv")
    return [_read_table(folder) if (folder / "words.csv").exists() else _read_chart(folder) for folder in folders]


def _read_chart(folder: Path) -> Song:
    chart = ultrastar.loads(read_text(folder / "song.txt"))
    return Song(
        folder.name,
        _audio(folder, chart.audio),
        _as_sung("".join(" ".join(word.text for word in line.words) + "\n" for line in chart.lines)),
        tuple(word.start for word in chart.words),
        tuple(word.end for word in chart.words),
        tuple(number for number, line in enumerate(chart.lines) for _ in line.words),
    )


def _read_table(folder: Path) -> Song:
    lyrics, path = read_text(folder / "lyrics.txt"), folder / "words.csv"
    counts = [count for line in lyrics.splitlines() if (count := len(word_spans(line)))]
    lines = [number for number, count in enumerate(counts) for _ in range(count)]
    header, *rows = read_table(path) or [[]]
    if len(rows) != len(lines):
        raise TimbrelError(f"{path} has {len(rows)} rows, but lyrics.txt has {len(lines)} words")

    def column(name: str) -> list[float]:
        try:
            place = [cell.lower() for cell in header].index(name)
            times = [float(row[place].replace(",", ".")) for row in rows]
        except (ValueError, IndexError) as error:
            raise TimbrelError(f"{path} needs a column {name}, with seconds in every row") from error
        if not all(map(math.isfinite, times)):
            raise TimbrelError(f"{path} needs a column {name}, with seconds in every row")
        return times

    starts = column("word_start")
    if "word_end" in map(str.lower, header):
        ends = column("word_end")
    else:
        ends = [
            following if line == next_line else min(following, start + USUAL_LAST_WORD)
            for start, following, line, next_line in zip(
                starts, [*starts[1:], math.inf], lines, [*lines[1:], -1], strict=True
            )
        ]
    return Song(folder.name, _audio(folder, None), _as_sung(lyrics), tuple(starts), tuple(ends), tuple(lines))


def _as_sung(lyrics: str) -> str:
    """Every word of a reference is sung, so none may pass for a section marker."""
    return lyrics.replace("[", "").replace("]", "")


def _audio(folder: Path, named: str | None) -> Path:
    if named and (folder / named).is_file():
        return folder / named
    files = audio_files(folder)
    files = [path for path in files if path.stem == "audio"] or files
    if len(files) != 1:
        raise TimbrelError(f"{folder} needs one audio file, or one named audio; it has {len(files)}")
    return files[0]
