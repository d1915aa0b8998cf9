"""A small classifier on the network's embedding, and the model file that joins the two."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.features.embedding import EMBEDDING
from timbrel.files import StrPath, atomic_output
from timbrel.recognize.metadata import METADATA_KEY, ModelInfo

PENALTY = 0.003
STEPS = 60


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


@dataclass(frozen=True)
class Head:
    weights: Floats
    bias: Floats

    @classmethod
    def fit(cls, rows: Floats, targets: Ints, labels: int) -> Head:
        """Logistic regression in which the labels count alike, by Böhning's bound on the Hessian, with momentum."""
        mean, spread = rows.mean(0), rows.std(0)
        spread += spread.mean()  # so that a unit which hardly moved here cannot dominate elsewhere
        inputs = np.column_stack([(rows - mean) / spread, np.ones(len(rows), np.float32)])
        counts = np.bincount(targets, minlength=labels)
        weighted = (inputs / (counts[targets, None] * labels).astype(np.float32)).T
        wanted = np.eye(labels, dtype=np.float32)[targets]
        inverse = np.linalg.inv(0.5 * weighted @ inputs + PENALTY * np.eye(inputs.shape[1])).astype(np.float32)
        weights = ahead = np.zeros((inputs.shape[1], labels), np.float32)
        for step in range(STEPS):
            gradient = weighted @ (_softmax(inputs @ ahead) - wanted) + PENALTY * ahead
            before, weights = weights, ahead - inverse @ gradient
            ahead = weights + step / (step + 3) * (weights - before)
        scaled = weights[:-1] / spread[:, None]
        return cls(scaled, weights[-1] - mean @ scaled)

    def __call__(self, rows: Floats) -> Floats:
        return _softmax(rows @ self.weights + self.bias)

    def save(self, path: StrPath, network: Path, info: ModelInfo) -> None:
        """Write the model file `network` with this head in place of its own."""
        import onnx
        from onnx import helper, numpy_helper

        base = onnx.load(network)
        inputs = [value.name for value in base.graph.input]
        state = [f"next_{name}" for name in inputs if name != "features"]
        model = onnx.utils.Extractor(base).extract_model(inputs, [*state, EMBEDDING])
        graph = model.graph
        for name, values in (("taught_weights", self.weights), ("taught_bias", self.bias)):
            graph.initializer.append(numpy_helper.from_array(values.astype(np.float32), name))
        graph.node.extend(
            [
                helper.make_node("MatMul", [EMBEDDING, "taught_weights"], ["taught_sums"]),
                helper.make_node("Add", ["taught_sums", "taught_bias"], ["taught_logits"]),
                helper.make_node("Softmax", ["taught_logits"], ["posteriors"], axis=-1),
            ]
        )
        shape = ("streams", "frames", len(info.labels))
        graph.output.append(helper.make_tensor_value_info("posteriors", onnx.TensorProto.FLOAT, shape))
        helper.set_model_props(model, {METADATA_KEY: info.to_json()})
        with atomic_output(path) as scratch:
            scratch.write_bytes(model.SerializeToString())
