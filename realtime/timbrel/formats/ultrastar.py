"""UltraStar song files, version 1: syllables as notes with pitches."""

import re
from collections.abc import Iterator
from dataclasses import replace

from timbrel.errors import TimbrelError
from timbrel.formats.clock import checked_time
from timbrel.formats.fragments import Fragment, join_fragments, split_line
from timbrel.formats.layout import shown_lines
from timbrel.lyrics.alignment import Alignment, Note, TimedLine
from timbrel.lyrics.language import UNDETERMINED, known_language, language_name
from timbrel.lyrics.words import is_word

# A beat is a quarter of 60 / BPM seconds: here, the 20 ms step of the models.
BPM = 750
BOTH = "Both"
_MIDDLE_C = 60
_WIDEST_LINE = 70
_HELD, _TYPED_TILDE = "~", "∼"
_TOGETHER = re.compile(r"both|all|d|duet|together|ambos|beide|tutti|.*(?: and |[&+,]).*", re.I)
_NOTE = re.compile(r"([:*RGF])\s*(-?\d{1,9})\s+(\d{1,9})\s+(-?\d{1,4})(?:[ \t](.*))?$")
_BREAK = re.compile(r"-\s*(-?\d{1,9})?(?:\s+(-?\d{1,9}))?(?:\s+-?\d+)*\s*$")
_VOICE = re.compile(r"P ?([1-9])\s*$")


def dumps(alignment: Alignment) -> str:
    lines = shown_lines(alignment.lines, _WIDEST_LINE)
    if untimed := next((line for line in lines if not line.words), None):
        raise TimbrelError(
            f"UltraStar needs the time of each word, and {untimed.text[:40]!r} has only its line's:"
            " give the file to `timbrel align` as the lyrics"
        )
    gap = max(round(min((word.start for word in alignment.words), default=0.0) * 1000), 0)
    singers = [s for s in dict.fromkeys(line.singer for line in lines) if s and not _TOGETHER.fullmatch(s)][:2]
    language = known_language(alignment.language)
    header = {
        "VERSION": "1.0.0",
        "TITLE": alignment.title or re.sub(r".*/|\.\w+$", "", alignment.audio or "") or "Untitled",
        "ARTIST": alignment.artist or "Unknown",
        "LANGUAGE": language_name(language) if language and language != UNDETERMINED else None,
        "MP3": alignment.audio or "song.mp3",
        "BPM": str(BPM),
        "GAP": str(gap),
    }
    if len(singers) < 2:
        rows = list(_rows(lines, gap))
    else:
        header |= {"P1": singers[0], "P2": singers[1]}
        rows = []
        for number, other in enumerate(reversed(singers), 1):
            rows += [f"P{number}", *_rows([line for line in lines if line.singer != other], gap)]
    tags = (f"#{key}:{' '.join(value.splitlines())}" for key, value in header.items() if value)
    return "\n".join([*tags, *rows, "E"]) + "\n"


def _rows(lines: list[TimedLine], gap: int) -> Iterator[str]:
    """One voice's notes. They cannot overlap or be empty, so each gives way to the next."""

    def beat(seconds: float) -> int:
        return round((seconds - gap / 1000) * BPM / 15)

    notes = [(number, note, text) for number, line in enumerate(lines) for note, text in _notes(line)]
    end = 0
    for (number, note, text), following in zip(notes, [*notes[1:], None], strict=False):
        start = max(beat(note.start), end)
        end = max(beat(min(note.end, following[1].start) if following else note.end), start + 1)
        kind = "RG"[note.golden] if note.rap else "F" if note.pitch is None else ":*"[note.golden]
        yield f"{kind} {start} {end - start} {0 if note.pitch is None else note.pitch - _MIDDLE_C} {text}"
        if following and following[0] != number:
            # The line stays on screen a little after its last note.
            yield f"- {end + min(max(beat(following[1].start) - end, 0) // 3, BPM // 15)}"


def _notes(line: TimedLine) -> Iterator[tuple[Note, str]]:
    """Spaces go before words, because editors trim them from the ends of rows."""
    space = ""
    for fragment in split_line(line):
        notes = fragment.notes or (Note(fragment.start, fragment.end),)
        sung = fragment.text.rstrip()
        yield notes[0], space + sung.replace(_HELD, _TYPED_TILDE)
        yield from ((note, _HELD) for note in notes[1:])
        space = fragment.text[len(sung) :]


def loads(text: str) -> Alignment:
    header = {key.upper(): value.strip() for key, value in re.findall(r"^[ \t]*#(\w+) ?:(.*)$", text, re.M)}
    if not re.match(r"[vV]?[01]\b", header.get("VERSION", "1")):
        raise TimbrelError(f"it is UltraStar version {header['VERSION'][:20]}, and Timbrel reads version 1")
    voices = _read_voices(text, header)
    names = {voice: header.get(f"P{voice}") or header.get(f"DUETSINGERP{voice}") or f"P{voice}" for voice in voices}
    # Old duets call the two together P3.
    names |= {} if "P3" in header else {3: BOTH}
    lines: dict[tuple[str, float], TimedLine] = {}
    for voice, phrases in voices.items():
        for line in filter(None, map(join_fragments, phrases)):
            singer = BOTH if (line.text, line.start) in lines else names[voice]
            lines[line.text, line.start] = replace(line, singer=singer if len(voices) > 1 else None)
    return Alignment(
        tuple(sorted(lines.values(), key=lambda line: line.start)),
        known_language(header.get("LANGUAGE")),
        title=header.get("TITLE") or None,
        artist=header.get("ARTIST") or None,
        audio=header.get("AUDIO") or header.get("MP3") or None,
    )


def _read_voices(text: str, header: dict[str, str]) -> dict[int, list[list[Fragment]]]:
    bpm, gap = _number(header, "BPM", ""), _number(header, "GAP", "0") / 1000
    if bpm <= 0:
        raise TimbrelError("#BPM must be above 0")
    rows = [row.lstrip() for row in text.split("\n")]
    # Space that ends every row, headers too, was put there by an editor. Only more than that marks a word's end.
    padded = (len(row) - len(row.rstrip()) for row in rows if row.startswith("#") or _NOTE.match(row))
    if padding := min(padded, default=0):
        rows = [row[: max(len(row) - padding, len(row.rstrip()))] for row in rows]

    voices: dict[int, list[list[Fragment]]] = {}
    voice, origin = 1, 0
    for number, row in enumerate(rows, 1):
        if note := _NOTE.match(row):
            start, end = (
                checked_time(gap + beat * 15 / bpm)
                for beat in (origin + int(note[2]), origin + int(note[2]) + int(note[3]))
            )
            pitch = int(note[4]) + _MIDDLE_C if note[1] in ":*" else None
            sung = Note(start, end, pitch, golden=note[1] in "*G", rap=note[1] in "RG")
            _add_note(voices.setdefault(voice, [[]])[-1], sung, note[5] or "")
        elif pause := _BREAK.match(row):
            voices.setdefault(voice, []).append([])
            if header.get("RELATIVE", "").lower() == "yes":
                origin += int(pause[2] or pause[1] or 0)
        elif change := _VOICE.match(row):
            voice, origin = int(change[1]), 0
        elif row.rstrip() == "E":
            break
        elif row.strip() and not row.startswith("#") and (voices or re.match(r"[:*RGFB] +-?\d", row)):
            raise TimbrelError(f"line {number}, {row[:40]!r}, is not a note such as ': 12 4 7 la'")
    return voices


def _add_note(phrase: list[Fragment], note: Note, typed: str) -> None:
    sung = typed.replace(_HELD, "").replace(_TYPED_TILDE, _HELD)
    if phrase and (typed.startswith(_HELD) or not is_word(sung)) and not (is_word(sung) and sung[0].isspace()):
        held = phrase[-1]
        phrase[-1] = Fragment(held.text + sung, held.start, max(note.end, held.end), (*held.notes, note))
    else:
        phrase.append(Fragment(sung, note.start, note.end, (note,)))


def _number(header: dict[str, str], key: str, default: str) -> float:
    value = header.get(key) or default
    if not re.fullmatch(r"[-+]?\d{1,9}(?:[.,]\d*)?", value):
        raise TimbrelError(f"#{key} is {value[:20]!r}, not a number" if value else f"#{key} is missing")
    return float(value.replace(",", "."))
