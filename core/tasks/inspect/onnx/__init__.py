"""An inspector in ONNX. Each file follows the one of the same name in the folder above."""
