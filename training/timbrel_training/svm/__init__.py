"""From labelled recordings to a tuned, calibrated SVM in an ONNX file."""
