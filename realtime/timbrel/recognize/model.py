"""Finding, opening and running a model file. A model keeps no state, so any number of streams share it."""

from functools import lru_cache
from pathlib import Path

import numpy as np

import timbrel_models
from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.features.registry import group_class
from timbrel.files import StrPath
from timbrel.recognize.metadata import METADATA_KEY, ModelInfo

MODELS_FOLDER = Path(timbrel_models.__file__).parent
MODEL_FILE = "model.onnx"
CARD_FILE = "CARD.md"

State = list[np.ndarray]

_STATE_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(double)": np.float64,
    "tensor(int32)": np.int32,
    "tensor(int64)": np.int64,
    "tensor(int8)": np.int8,
    "tensor(uint8)": np.uint8,
    "tensor(bool)": np.bool_,
}


class Model:
    """One ONNX file, ready to run. `ModelInfo` states the contract that its graph keeps."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.path = path
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's exceptions share no narrower base
            raise TimbrelError(f"{path} is not an ONNX model that can be opened") from error
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise TimbrelError(f"{path} is an ONNX file, but not a Timbrel model; make one with `timbrel train`")
        self.info = ModelInfo.from_json(metadata[METADATA_KEY], name=str(path))
        self._state_inputs = [node for node in self._session.get_inputs() if node.name != "features"]
        self._state_names = [node.name for node in self._state_inputs]
        self._output_names = ["posteriors", *(f"next_{name}" for name in self._state_names)]
        self._check_graph()

    def new_state(self, streams: int = 1) -> State:
        """The state of streams that have heard nothing."""
        return [np.zeros((streams, *node.shape[1:]), _STATE_TYPES[node.type]) for node in self._state_inputs]

    def run(self, features: Floats, state: State) -> tuple[Floats, State]:
        """Posteriors `(streams, frames, labels)` and the next state, from float32 `(streams, frames, width)`."""
        inputs = {"features": features}
        if state:
            inputs.update(zip(self._state_names, state, strict=True))
        posteriors, *state = self._session.run(self._output_names, inputs)
        return posteriors, state

    def _check_graph(self) -> None:
        shapes = {node.name: node.shape for node in (*self._session.get_inputs(), *self._session.get_outputs())}
        widths = {
            "features": sum(group_class(name).width for name in self.info.groups) * (self.info.context + 1),
            "posteriors": len(self.info.labels),
        }
        ends_fit = all(
            len(shapes.get(name, ())) == 3 and (shapes[name][2] == width or not isinstance(shapes[name][2], int))
            for name, width in widths.items()
        )
        state_fits = all(
            f"next_{node.name}" in shapes
            and node.type in _STATE_TYPES
            and all(isinstance(size, int) for size in node.shape[1:])
            for node in self._state_inputs
        )
        if not (ends_fit and state_fits):
            raise TimbrelError(f"{self.path} has inputs or outputs that do not fit its Timbrel metadata")


def shipped_models() -> dict[str, Path]:
    """Each shipped name and its file; the card lies beside the file."""
    return dict(sorted((path.parent.name, path) for path in MODELS_FOLDER.glob(f"*/{MODEL_FILE}")))


def load_model(model: StrPath | Model, threads: int = 1) -> Model:
    """The model of a shipped name or a path. It is opened once, and again only if its file changes."""
    if isinstance(model, Model):
        return model
    shipped = shipped_models()
    try:
        path = shipped[model] if isinstance(model, str) and model in shipped else Path(model).absolute()
        status = path.stat()
        if path.is_dir():
            raise IsADirectoryError(path)
    except (OSError, TypeError, ValueError) as error:
        raise TimbrelError(
            f"unknown model {str(model)!r}; give an .onnx file or one of {', '.join(shipped)}"
        ) from error
    return _open(path, threads, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=8)
def _open(path: Path, threads: int, version: tuple[int, int]) -> Model:
    return Model(path, threads)
