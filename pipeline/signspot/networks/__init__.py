"""The interface to the networks, ONNX Runtime behind it, and weights folders."""
