"""Phoneme networks to model files with 8-bit weights, and back."""

from dataclasses import replace
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from timbrel.errors import TimbrelError
from timbrel.features.waveform import Waveform
from timbrel.labels import PHONE_LABELS
from timbrel.recognize.metadata import ModelInfo
from timbrel.recognize.model import Model
from timbrel_training.neural.export import export_network
from timbrel_training.neural.phonemes.network import (
    REACH,
    TINY,
    WINDOW,
    PhonemeNetwork,
    Reach,
    StreamingNetwork,
    TwoSidedNetwork,
)
from timbrel_training.neural.phonemes.rounding import rounded, with_float_weights

MARGIN = 30
EXAMPLES = 16  # crops that set the range of the 8-bit layers
SMOOTHING = {"kind": "hmm", "stay": 0.5, "prior_weight": 0.5, "margin": 1.2}
# A streaming network is late to be sure of a phone, and more smoothing would make it miss the short ones.
LIVE_SMOOTHING = SMOOTHING | {"stay": 0.05, "margin": 1.3}


def save_network(network: PhonemeNetwork, path: Path, *, examples: Tensor, summary: str) -> None:
    """`examples` is a batch of training frames, which sets the range of the 8-bit layers."""
    two_sided = isinstance(network, TwoSidedNetwork)
    info = ModelInfo(
        task="phonemes",
        labels=list(PHONE_LABELS),
        priors=[round(prior, 6) for prior in network.priors.tolist()],
        groups=["waveform"],
        step=Waveform.window / Waveform.sample_rate,
        lookahead=network.lookahead,
        stride=network.shape.stride,
        window=WINDOW * two_sided,
        margin=MARGIN * two_sided,
        decoder=SMOOTHING if two_sided else LIVE_SMOOTHING,
        summary=summary,
    )
    network = rounded(network, examples, *network.new_state(examples).values())
    export_network(network, network.new_state(torch.zeros(2)), info, path, width=Waveform.width)


def load_network(model: Model) -> PhonemeNetwork:
    """The network inside a model file that `save_network` wrote, ready for more training."""
    stored = {
        tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in onnx.load(model.path).graph.initializer
    }
    stored = with_float_weights(stored) | {"priors": torch.tensor(model.info.priors)}
    if model.info.window:
        network: PhonemeNetwork = TwoSidedNetwork()
    else:
        # Files differ in their reach, and one whose layers blend no earlier tokens stores no weights for that.
        blend = stored.setdefault("distance_weights", torch.zeros(TINY.layers, 1, TINY.width))
        attended = stored["distance_bias"].shape[1] - 1 if "distance_bias" in stored else REACH.attended
        reach = Reach(model.info.lookahead, attended, blend.shape[1])
        network = StreamingNetwork(replace(TINY, stride=model.info.stride), reach)
    if not stored.keys() >= network.state_dict().keys():
        raise TimbrelError(f"{model.path} is not one of Timbrel's phoneme networks")
    network.load_state_dict({name: stored[name] for name in network.state_dict()})
    return network.eval()
