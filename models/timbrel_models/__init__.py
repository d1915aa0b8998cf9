"""The shipped models: one folder each, with `model.onnx` and its card."""
