"""TIMIT (Garofolo and others, 1993) as it is distributed: `TRAIN/DR1/FCJF0/SI648.WAV` beside `SI648.PHN`."""

from pathlib import Path

from timbrel.errors import TimbrelError
from timbrel.files import read_text
from timbrel.formats.spans import Span
from timbrel_training.corpora.index import SPLIT_NAMES, TRAIN
from timbrel_training.corpora.singing import Take

SAMPLE_RATE = 16000
# Every speaker reads these two, so TIMIT's documentation keeps them out of training and testing.
SHARED_SENTENCES = ("sa1", "sa2")


def read_timit(folder: Path) -> list[Take] | None:
    """Each speaker stays on one side of any split, as a song does. Names may be in either case."""
    files = {str(path).lower(): path for path in sorted(folder.rglob("[!.]*.[pPwW][hHaA][nNvV]"))}
    takes = []
    for labels in files.values():
        if labels.suffix.lower() != ".phn" or labels.stem.lower() in SHARED_SENTENCES:
            continue
        audio = files.get(str(labels.with_suffix(".wav")).lower())
        if audio is None:
            raise TimbrelError(f"{labels} has no .WAV file beside it")
        folders = (name.lower() for name in labels.relative_to(folder).parts)
        split = next((SPLIT_NAMES[name] for name in folders if name in SPLIT_NAMES), TRAIN)
        speaker = labels.parent.name.upper()
        takes.append(Take(audio, _read_phones(labels), speaker, speaker, split))
    return takes or None


def _read_phones(path: Path) -> tuple[Span, ...]:
    spans = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip():
            try:
                start, end, label = line.split()
                spans.append(Span(int(start) / SAMPLE_RATE, int(end) / SAMPLE_RATE, label))
            except ValueError as error:
                raise TimbrelError(f"line {number} of {path} is not a first sample, a last one and a phone") from error
    return tuple(spans)
