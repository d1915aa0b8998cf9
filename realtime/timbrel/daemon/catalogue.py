"""The models that clients may name. A name is only looked up here, so no client can have a path opened."""

import threading
from collections.abc import Mapping
from pathlib import Path

from timbrel.daemon.faults import Fault
from timbrel.recognize.model import Model, load_model, shipped_models

FOLLOWING_MODEL, ALIGNING_MODEL = "phonemes", "phonemes-align"


class Catalogue:
    def __init__(self, own_models: Mapping[str, Path]) -> None:
        paths = shipped_models() | dict(own_models)
        self.aligning_path = paths.pop(ALIGNING_MODEL, None)  # it needs seconds of look-ahead, which no stream has
        self._paths = paths
        self._models: dict[str, Model] = {}
        self._loading = threading.Lock()
        for name in own_models.keys() - {ALIGNING_MODEL}:  # the operator hears of a bad file at the start
            self.model(name)

    @property
    def names(self) -> list[str]:
        return list(self._paths)

    def model(self, name: str) -> Model:
        """Loaded once, on first use; call it off the event loop."""
        if name not in self._paths:
            raise Fault("unknown_model", f"unknown model {name!r:.60}; the live models are {', '.join(self._paths)}")
        with self._loading:
            if name not in self._models:
                self._models[name] = load_model(self._paths[name])
            return self._models[name]
