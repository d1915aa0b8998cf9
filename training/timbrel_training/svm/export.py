"""An RBF SVM as MatMul, Exp, MatMul, which onnxruntime runs far faster than its own `SVMClassifier`."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.files import StrPath, atomic_output
from timbrel.recognize.metadata import METADATA_KEY, ModelInfo
from timbrel.recognize.model import Model
from timbrel_training.svm.expansion import KernelExpansion

OPSET = 18
TOLERANCE = 2e-3


def _graph(model: KernelExpansion) -> onnx.GraphProto:
    constants, nodes = [], []

    def constant(name: str, values: Any, dtype: type = np.float32) -> str:
        constants.append(onnx.numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def node(kind: str, inputs: list[str], output: str, **attributes: Any) -> str:
        nodes.append(onnx.helper.make_node(kind, inputs, [output], **attributes))
        return output

    def rows(name: str, width: int) -> list[onnx.ValueInfoProto]:
        return [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ("streams", "frames", width))]

    # With z the projected row and a 1, -gamma |z - v|² is one product of (z, 1, |z|² + 1) with a column for each v.
    vectors, gamma = model.vectors.astype(float), model.gamma
    matrix, offset = np.pad(model.projection.matrix, ((0, 0), (0, 1))), np.append(model.projection.offset, 1)
    last_rows = [gamma * (1 - np.square(vectors).sum(axis=1)), np.full(len(vectors), -gamma)]

    # onnxruntime works these out once, as it loads the file.
    stored = node("Cast", [constant("support_vectors", vectors.T, np.float16)], "widened", to=onnx.TensorProto.FLOAT)
    scaled = node("Mul", [stored, constant("twice_gamma", 2 * gamma)], "scaled")
    columns = node("Concat", [scaled, constant("norm_rows", last_rows)], "columns", axis=0)

    turned = node("MatMul", ["features", constant("projection", matrix)], "turned")
    point = node("Add", [turned, constant("projection_offset", offset)], "point")
    norm = node("ReduceSumSquare", [point, constant("last_axis", [2], np.int64)], "norm")
    extended = node("Concat", [point, norm], "extended", axis=2)
    kernel = node("Exp", [node("MatMul", [extended, columns], "exponents")], "kernel")
    summed = node("MatMul", [kernel, constant("weights", model.weights)], "summed")
    logits = node("Add", [summed, constant("offsets", model.offsets)], "logits")
    node("Softmax", [logits], "posteriors", axis=2)
    ends = rows("features", len(matrix)), rows("posteriors", len(model.classes))
    return onnx.helper.make_graph(nodes, "svm", *ends, constants)


def export_svm(model: KernelExpansion, info: ModelInfo, output: StrPath, check_rows: Floats, expected: Floats) -> float:
    """Write the model, if on `check_rows` the file gives what scikit-learn `expected`. Returns the largest gap."""
    graph = onnx.helper.make_model_gen_version(
        _graph(model),
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
        producer_name="timbrel",
        producer_version=version("timbrel"),
    )
    onnx.helper.set_model_props(graph, {METADATA_KEY: info.to_json()})
    with atomic_output(output) as scratch:
        scratch.write_bytes(graph.SerializeToString())
        gap = float(np.abs(Model(Path(scratch)).run(check_rows[None], [])[0][0] - expected).max())
        if not gap <= TOLERANCE:
            raise TimbrelError(f"{output} was not written: its probabilities differ from scikit-learn's by {gap:.2g}")
    return gap
