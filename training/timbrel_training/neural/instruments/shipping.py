"""The trained network as a model file."""

from pathlib import Path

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

DECODER = {"kind": "ensemble"}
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
        onnx.save(model, scratch)
