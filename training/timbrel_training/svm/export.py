"""A skl2onnx converter that writes an RBF SVM as MatMul, Exp, MatMul, which runs far faster than `SVMClassifier`."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common.data_types import FloatTensorType

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.files import StrPath, atomic_output
from timbrel.recognize.metadata import METADATA_KEY, ModelInfo
from timbrel.recognize.model import Model
from timbrel_training.svm.expansion import KernelExpansion

OPSET = 18
TOLERANCE = 2e-3


def _parse(scope: Any, model: KernelExpansion, inputs: list[Any], custom_parsers: Any = None) -> list[Any]:
    operator = scope.declare_local_operator("TimbrelKernelExpansion", model)
    operator.inputs.append(inputs[0])
    operator.outputs.append(scope.declare_local_variable("posteriors", FloatTensorType()))
    return list(operator.outputs)


def _shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, None, len(operator.raw_operator.classes)])


def _convert(scope: Any, operator: Any, container: Any) -> None:
    model: KernelExpansion = operator.raw_operator

    def constant(name: str, values: Any, dtype: type = np.float32) -> str:
        tensor = onnx.numpy_helper.from_array(np.asarray(values, dtype), name)
        container.add_initializer(name, tensor.data_type, list(tensor.dims), tensor)
        return name

    def node(kind: str, inputs: list[str], output: str, **attributes: Any) -> str:
        container.add_node(kind, inputs, output, name=f"make_{output}", op_version=OPSET, **attributes)
        return output

    # With z the projected row and a 1, -gamma |z - v|² is one product of (z, 1, |z|² + 1) with a column for each v.
    vectors, gamma = model.vectors.astype(float), model.gamma
    matrix, offset = np.pad(model.projection.matrix, ((0, 0), (0, 1))), np.append(model.projection.offset, 1)
    last_rows = [gamma * (1 - np.square(vectors).sum(axis=1)), np.full(len(vectors), -gamma)]

    # onnxruntime works these out once, as it loads the file.
    stored = node("Cast", [constant("support_vectors", vectors.T, np.float16)], "widened", to=onnx.TensorProto.FLOAT)
    scaled = node("Mul", [stored, constant("twice_gamma", 2 * gamma)], "scaled")
    columns = node("Concat", [scaled, constant("norm_rows", last_rows)], "columns", axis=0)

    turned = node("MatMul", [operator.inputs[0].full_name, constant("projection", matrix)], "turned")
    point = node("Add", [turned, constant("projection_offset", offset)], "point")
    norm = node("ReduceSumSquare", [point, constant("last_axis", [2], np.int64)], "norm")
    extended = node("Concat", [point, norm], "extended", axis=2)
    kernel = node("Exp", [node("MatMul", [extended, columns], "exponents")], "kernel")
    summed = node("MatMul", [kernel, constant("weights", model.weights)], "summed")
    logits = node("Add", [summed, constant("offsets", model.offsets)], "logits")
    node("Softmax", [logits], operator.outputs[0].full_name, axis=2)


update_registered_converter(KernelExpansion, "TimbrelKernelExpansion", _shape, _convert, parser=_parse)


def export_svm(model: KernelExpansion, info: ModelInfo, output: StrPath, check_rows: Floats, expected: Floats) -> float:
    """Write the model, if on `check_rows` the file gives what scikit-learn `expected`. Returns the largest gap."""
    features = FloatTensorType([None, None, check_rows.shape[1]])
    graph = convert_sklearn(model, "svm", [("features", features)], target_opset=OPSET)
    graph.producer_name, graph.producer_version = "timbrel", version("timbrel")
    onnx.helper.set_model_props(graph, {METADATA_KEY: info.to_json()})
    with atomic_output(output) as scratch:
        scratch.write_bytes(graph.SerializeToString())
        gap = float(np.abs(Model(Path(scratch)).run(check_rows[None], [])[0][0] - expected).max())
        if not gap <= TOLERANCE:
            raise TimbrelError(f"{output} was not written: its probabilities differ from scikit-learn's by {gap:.2g}")
    return gap
