"""The networks themselves, in PyTorch and as ONNX graphs."""
