"""A torch module with state, as a Timbrel model file."""

import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from timbrel.files import atomic_output
from timbrel.recognize.metadata import METADATA_KEY, ModelInfo

OPSET = 20


def export_network(network: nn.Module, state: dict[str, Tensor], info: ModelInfo, path: Path, *, width: int) -> None:
    """Write `network(features, *state) -> (posteriors, *next_state)`, for any number of streams and frames.

    `state` is that of two or more new streams: the exporter would fix an axis of size one.
    """
    streams, frames = torch.export.Dim("streams"), torch.export.Dim("frames")
    features = torch.zeros(len(next(iter(state.values()))) if state else 2, 7 * info.stride, width)
    shapes = torch.export.ShapesCollection()
    shapes[features] = {0: streams, 1: info.stride * frames if info.stride > 1 else frames}
    for tensor in state.values():
        shapes[tensor] = {0: streams}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network.cpu().eval(),
            (features, *state.values()),
            input_names=["features", *state],
            output_names=["posteriors", *(f"next_{name}" for name in state)],
            dynamic_shapes=shapes.dynamic_shapes(network, (features, *state.values())),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    if not all(axis.dim_param for axis in graph.input[0].type.tensor_type.shape.dim[:2]):
        raise ValueError("an operation in the network fixed the number of streams or frames")
    # The exporter's notes hold stack traces, with paths of the training machine.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    onnx.helper.set_model_props(model, {METADATA_KEY: info.to_json()})
    with atomic_output(path) as scratch:
        onnx.save(model, scratch)
