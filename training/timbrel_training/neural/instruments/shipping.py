"""The trained network as a model file."""

from pathlib import Path

import numpy as np
import onnx
from torch import Tensor, nn

from timbrel.features.embedding import EMBEDDING
from timbrel.files import atomic_output
from timbrel.labels import INSTRUMENT_LABELS
from timbrel.recognize.metadata import ModelInfo
from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.export import export_network
from timbrel_training.neural.instruments.network import InstrumentNetwork
from timbrel_training.neural.instruments.spectra import FRAME

DECODER = {"kind": "ensemble", "switch": 0.1}
INFO = ModelInfo(
    task="instruments",
    labels=list(INSTRUMENT_LABELS),
    priors=[1 / len(INSTRUMENT_LABELS)] * len(INSTRUMENT_LABELS),
    groups=["waveform-40"],
    step=FRAME / SAMPLE_RATE,
    decoder=DECODER,
    summary="Twelve instruments and the voice, alone or together, by a small causal network.",
)


class _Scores(nn.Module):
    def __init__(self, network: InstrumentNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        logits, embedding, *after = self.network(frames, *state)
        return logits.sigmoid(), *after, embedding


def export(network: InstrumentNetwork, path: Path) -> None:
    """Write the model. Its graph has the embedding as one more output."""
    with atomic_output(path) as scratch:
        export_network(_Scores(network), network.cpu().new_state(2), INFO, scratch, width=FRAME)
        model = onnx.load(scratch)
        embedding = model.graph.output[-1]
        [source] = (node for node in model.graph.node if embedding.name in node.output)
        source.output[0] = embedding.name = EMBEDDING
        _halve_weights(model.graph)
        onnx.save(model, scratch)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store the learnt matrices as float16. onnxruntime widens them once, when it opens the file."""
    for stored in graph.initializer:
        values = onnx.numpy_helper.to_array(stored)
        # The spectra's constants need their precision.
        if values.dtype == np.float32 and values.size > 10_000 and not stored.name.endswith(("within", "filters")):
            name = stored.name
            stored.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT))
