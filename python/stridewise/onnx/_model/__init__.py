"""Builds ONNX models. It knows ONNX and its runtime, and nothing of traced graphs."""
