"""Recordings whose phones are timed, in a label file beside each."""

import csv
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from timbrel.audio.folder import audio_files
from timbrel.errors import TimbrelError
from timbrel.files import StrPath
from timbrel.formats.spans import Span, read_spans
from timbrel.labels import NONE
from timbrel_training.corpora.index import TRAIN, LabelMap, read_index, split_folders
from timbrel_training.corpora.phones import LEFT_OUT, fold_phone, is_known

LABEL_SUFFIXES = (".lab", ".TextGrid", ".textgrid", ".txt", ".LAB", ".TXT")

# Readers of published layouts, as "module:function". Each takes a folder, and gives its takes or None.
LAYOUTS: tuple[str, ...] = (
    "timbrel_training.corpora.singing:read_librispeech",
    "timbrel_training.corpora.timit:read_timit",
)


@dataclass(frozen=True)
class Take:
    path: Path
    spans: tuple[Span, ...]  # with labels as the corpus spells them
    song: str  # validation keeps it on one side
    singer: str = ""
    split: str = TRAIN

    @property
    def phones(self) -> list[Span]:
        """The spans under our labels, `none` among them, without those that have no such label."""
        return [Span(span.start, span.end, label) for span in self.spans if (label := fold_phone(span.label))]


def read_singing(data: StrPath, *, label_map: LabelMap | None = None) -> list[Take]:
    """The takes of every split, from audio beside HTK, TextGrid or Audacity labels, or from a published layout.

    An index may give each file's `song`, `singer` and `split`. Without one, each file is a song of its own.
    """
    takes = _read_any(Path(data))
    if not takes:
        raise TimbrelError(f"{data} has no audio files with a .lab, .TextGrid or .txt label file of the same name")
    if label_map:
        takes = [replace(take, spans=tuple(_mapped(span, label_map) for span in take.spans)) for take in takes]
    typed = Counter(span.label for take in takes for span in take.spans)
    unknown = Counter({label: count for label, count in typed.items() if not is_known(label)})
    known = sum(count for label, count in typed.items() if fold_phone(label) not in (None, NONE))
    if unknown.total() > known / 3 or not known:
        examples = ", ".join(repr(label) for label, _ in unknown.most_common(5)) or "silence"
        raise TimbrelError(f"many labels in {data} are not ARPAbet phones ({examples}); rename them with --label-map")
    return takes


def _mapped(span: Span, label_map: LabelMap) -> Span:
    return span._replace(label=label_map.get(span.label, span.label) or LEFT_OUT) if span.label else span


def _read_any(data: Path) -> list[Take]:
    for layout in LAYOUTS if data.is_dir() else ():
        if found := resolve_name(layout)(data):
            return list(found)
    folder, rows = read_index(data)
    if rows is None:
        paths = [path for path in audio_files(folder) if _label_file(path)]
        rows = [{"path": str(path), "split": split_folders(folder, path)[0]} for path in paths]
    takes = []
    for row in rows:
        path = Path(row["path"])
        labels = _label_file(path)
        if labels is None:
            raise TimbrelError(f"{path} has no .lab, .TextGrid or .txt label file beside it")
        song = row.get("song") or str(path.relative_to(folder) if path.is_relative_to(folder) else path)
        takes.append(Take(path, tuple(read_spans(labels)), song, row.get("singer", ""), row["split"]))
    return takes


def _label_file(audio: Path) -> Path | None:
    return next((path for suffix in LABEL_SUFFIXES if (path := audio.with_suffix(suffix)).is_file()), None)


def read_librispeech(folder: Path) -> list[Take] | None:
    """LibriSpeech's layout, with a `phones.tsv` of `utterance`, `phones` and each one's end in `ends_10ms`."""
    table = folder / "phones.tsv"
    if not table.is_file():
        return None
    paths = {path.stem: path for path in audio_files(folder)}
    takes = []
    try:
        for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
            ends = [int(end) / 100 for end in row["ends_10ms"].split()]
            spans = tuple(map(Span, [0.0, *ends], ends, row["phones"].split(), strict=False))
            reader = row["utterance"].split("-")[0]
            takes.append(Take(paths[row["utterance"]], spans, f"reader {reader}", reader))
    except (KeyError, ValueError, AttributeError) as error:
        raise TimbrelError(f"{table} does not list the utterances, phones and ends_10ms of this folder") from error
    return takes
