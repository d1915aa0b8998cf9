"""NSynth (Engel and others, 2017) as it is distributed: `nsynth-train/examples.json` beside `audio/`, and so on."""

import json
from pathlib import Path

from timbrel.errors import TimbrelError
from timbrel.files import read_text
from timbrel_training.corpora.index import SPLIT_NAMES, TRAIN
from timbrel_training.corpora.tones import Tone

INDEX = "examples.json"


def read_nsynth(folder: Path) -> list[Tone] | None:
    """Each instrument is a source, and its family is the label. One part alone is all for training."""
    indexes = [folder / INDEX] if (folder / INDEX).is_file() else sorted(folder.glob(f"*/{INDEX}"))
    indexes = [index for index in indexes if (index.parent / "audio").is_dir()]
    tones = []
    for index in indexes:
        split = SPLIT_NAMES.get(index.parent.name.lower().rpartition("-")[2], TRAIN) if len(indexes) > 1 else TRAIN
        try:
            tones += [
                Tone(
                    index.parent / "audio" / f"{name}.wav", note["instrument_family_str"], note["instrument_str"], split
                )
                for name, note in sorted(json.loads(read_text(index)).items())
            ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TimbrelError(f"{index} does not list NSynth's notes with their instruments and families") from error
    return tones or None
