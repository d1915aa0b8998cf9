"""The models that clients may name. A name is only looked up here, so no client can have a path opened."""

from collections.abc import Mapping
from pathlib import Path

from timbrel.daemon.faults import Fault
from timbrel.recognize.model import Model, load_model, shipped_models

FOLLOWING_MODEL, ALIGNING_MODEL = "phonemes", "phonemes-align"


class Catalogue:
    """Loads every live model at the start: loading holds the interpreter, and would stall streams later."""

    def __init__(self, own_models: Mapping[str, Path]) -> None:
        paths = shipped_models() | dict(own_models)
        self.aligning_path = paths.pop(ALIGNING_MODEL, None)  # it needs seconds of look-ahead, which no stream has
        self.models = {name: load_model(path) for name, path in paths.items()}

    def model(self, name: str) -> Model:
        if name not in self.models:
            raise Fault("unknown_model", f"unknown model {name!r:.60}; the live models are {', '.join(self.models)}")
        return self.models[name]
