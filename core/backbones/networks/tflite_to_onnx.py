"""Translating MediaPipe's TensorFlow Lite networks for ONNX Runtime, which runs them four times as fast as OpenCV.

TensorFlow Lite keeps channels last and ONNX first, so every map of four axes is held channels first.
"""

from typing import Any

import numpy as np
import tflite
from onnx import TensorProto, helper

from ...onnx_graph import Graph, Value
from .onnx_networks import OPSET

_TYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_CHANNELS_FIRST = 0, 3, 1, 2


def translated(network: bytes) -> bytes:
    """From `pixels`, (1, 3, size, size) and 0 to 1, to the network's outputs in their own order."""
    model: Any = tflite.Model.GetRootAs(network)
    source, graph = model.Subgraphs(0), Graph()
    tensors = [source.Tensors(at) for at in range(source.TensorsLength())]
    shapes = [[tensor.Shape(axis) for axis in range(tensor.ShapeLength())] for tensor in tensors]
    values: dict[int, Any] = {source.Inputs(0): Value(graph, "pixels")}
    for at, tensor in enumerate(tensors):
        if (buffer := model.Buffers(tensor.Buffer())).DataLength():
            values[at] = buffer.DataAsNumpy().view(_TYPES[tensor.Type()]).reshape(shapes[at])
    for operator in map(source.Operators, range(source.OperatorsLength())):
        kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        inputs, output = operator.InputsAsNumpy(), operator.Outputs(0)
        values[output] = _operator(kind, operator, [values[at] for at in inputs], shapes[inputs[0]], shapes[output])
    outputs = []
    for at in source.OutputsAsNumpy():
        graph.name(values[at], name := f"output{len(outputs)}")
        outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shapes[at]))
    size = shapes[source.Inputs(0)][1]
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, size, size])
    whole = helper.make_graph(graph.nodes, "mediapipe", [pixels], outputs, graph.constants)
    return helper.make_model_gen_version(whole, opset_imports=[helper.make_opsetid("", OPSET)]).SerializeToString()


def _operator(kind: str, operator: Any, inputs: list[Any], before: list[int], after: list[int]) -> Any:
    first, *rest = inputs
    match kind:
        case "DEQUANTIZE":
            return first.astype(np.float32)
        case "CONV_2D" | "DEPTHWISE_CONV_2D":
            plain = kind == "CONV_2D"
            options = _options(operator, tflite.Conv2DOptions() if plain else tflite.DepthwiseConv2DOptions())
            kernel = rest[0].transpose(_CHANNELS_FIRST if plain else (3, 0, 1, 2))
            window = _window(options, kernel.shape[-1], before, after)
            return _activated(first.op("Conv", kernel, rest[1], group=1 if plain else before[3], **window), options)
        case "MAX_POOL_2D":
            options = _options(operator, tflite.Pool2DOptions())
            return first.op("MaxPool", **_window(options, options.FilterWidth(), before, after))
        case "FULLY_CONNECTED":
            return _activated(first @ rest[0].T + rest[1], _options(operator, tflite.FullyConnectedOptions()))
        case "ADD":
            return _activated(first + rest[0], _options(operator, tflite.AddOptions()))
        case "PRELU":
            # This and PAD are written as convolutions, around which ONNX Runtime need not rearrange the maps.
            slopes = rest[0].reshape(-1, 1, 1, 1)
            positive = first.op("Conv", np.ones_like(slopes), group=len(slopes)).op("Relu")
            return first.op("Conv", slopes, group=len(slopes)) + positive.op("Conv", 1 - slopes, group=len(slopes))
        case "PAD" if before[:3] == after[:3]:
            return first.op("Conv", np.eye(after[3], before[3])[..., None, None])
        case "RESIZE_BILINEAR":
            return first.op("Resize", None, None, [after[axis] for axis in _CHANNELS_FIRST], mode="linear")
        case "MEAN":
            return first.op("GlobalAveragePool").op("Flatten")
        case "RESHAPE":
            return first.op("Transpose", perm=[0, 2, 3, 1]).op("Reshape", after)
        case "CONCATENATION":
            return first.op("Concat", *rest, axis=1)
        case "LOGISTIC":
            return first.op("Sigmoid")
    raise ValueError(f"it has the operator {kind}")


def _options(operator: Any, options: Any) -> Any:
    options.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
    return options


def _window(options: Any, side: int, before: list[int], after: list[int]) -> dict[str, list[int]]:
    """Any odd pixel of padding goes at the far end."""
    stride = options.StrideW()
    padding = max((after[1] - 1) * stride + side - before[1], 0)
    return {"kernel_shape": [side] * 2, "strides": [stride] * 2, "pads": [padding // 2] * 2 + [-(-padding // 2)] * 2}


def _activated(value: Value, options: Any) -> Value:
    match options.FusedActivationFunction():
        case tflite.ActivationFunctionType.RELU:
            return value.op("Relu")
        case tflite.ActivationFunctionType.RELU6:
            return value.op("Clip", 0.0, 6.0)
    return value
