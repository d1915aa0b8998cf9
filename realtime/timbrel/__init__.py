"""Live instrument and phoneme labels, lyrics alignment and singer following."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from timbrel.errors import TimbrelError

if TYPE_CHECKING:
    from timbrel.lyrics.aligner import align
    from timbrel.lyrics.alignment import Alignment
    from timbrel.lyrics.follower import Follower
    from timbrel.recognize.recognizer import Recognizer

__all__ = ["Alignment", "Follower", "Recognizer", "TimbrelError", "align"]

# Unless told so before it starts, onnxruntime reports to its makers over the network and stores a device identifier.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that a command pays only for what it runs.
_HOMES = {
    "Alignment": "timbrel.lyrics.alignment",
    "Follower": "timbrel.lyrics.follower",
    "Recognizer": "timbrel.recognize.recognizer",
    "align": "timbrel.lyrics.aligner",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'timbrel' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
