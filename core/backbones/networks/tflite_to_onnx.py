"""Translating MediaPipe's TensorFlow Lite networks for ONNX Runtime, which runs them four times as fast as OpenCV.

TensorFlow Lite keeps channels last and ONNX first, so every map of four axes is held channels first.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tflite
from onnx import TensorProto, helper

from ...onnx_graph import Graph, Value
from .onnx_networks import OPSET

_TYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_INDEXES = {
    tflite.SparseIndexVector.Uint16Vector: tflite.Uint16Vector,
    tflite.SparseIndexVector.Uint8Vector: tflite.Uint8Vector,
}
_CHANNELS_FIRST = 0, 3, 1, 2


def translated(network: bytes, kept: Sequence[int] | None = None) -> bytes:
    """From `pixels`, (1, 3, size, size), to the network's outputs in their own order, or only those that are `kept`."""
    model: Any = tflite.Model.GetRootAs(network)
    source, graph = model.Subgraphs(0), Graph()
    tensors = [source.Tensors(at) for at in range(source.TensorsLength())]
    shapes = [[tensor.Shape(axis) for axis in range(tensor.ShapeLength())] for tensor in tensors]
    values: dict[int, Any] = {source.Inputs(0): Value(graph, "pixels")}
    for at, tensor in enumerate(tensors):
        if (buffer := model.Buffers(tensor.Buffer())).DataLength():
            numbers = buffer.DataAsNumpy().view(_TYPES[tensor.Type()])
            values[at] = _dense(numbers, tensor, shapes[at]) if tensor.Sparsity() else numbers.reshape(shapes[at])
    ends = source.OutputsAsNumpy()[list(kept or range(source.OutputsLength()))]
    for operator in _needed(source, set(ends)):
        kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        inputs, output = operator.InputsAsNumpy(), operator.Outputs(0)
        values[output] = _operator(kind, operator, [values[at] for at in inputs], shapes[inputs[0]], shapes[output])
    outputs = []
    for at in ends:
        graph.name(values[at], name := f"output{len(outputs)}")
        outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
    size = shapes[source.Inputs(0)][1]
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, size, size])
    whole = helper.make_graph(graph.nodes, "mediapipe", [pixels], outputs, graph.constants)
    return helper.make_model_gen_version(whole, opset_imports=[helper.make_opsetid("", OPSET)]).SerializeToString()


def _needed(source: Any, wanted: set[int]) -> list[Any]:
    """The operators that lead to these tensors, in order."""
    operators = []
    for operator in map(source.Operators, reversed(range(source.OperatorsLength()))):
        if operator.Outputs(0) in wanted:
            wanted.update(operator.InputsAsNumpy())
            operators.append(operator)
    return operators[::-1]


def _dense(numbers: np.ndarray, tensor: Any, shape: list[int]) -> np.ndarray:
    """From compressed sparse rows along the last axis, the only kind that these networks have."""
    axis = tensor.Sparsity().DimMetadata(len(shape) - 1)
    starts, columns = (
        _read(table, _INDEXES[kind]()).ValuesAsNumpy().astype(int)
        for table, kind in [
            (axis.ArraySegments(), axis.ArraySegmentsType()),
            (axis.ArrayIndices(), axis.ArrayIndicesType()),
        ]
    )
    dense = np.zeros((len(starts) - 1, shape[-1]), numbers.dtype)
    dense[np.arange(len(dense)).repeat(np.diff(starts)), columns] = numbers
    return dense.reshape(shape)


def _operator(kind: str, operator: Any, inputs: list[Any], before: list[int], after: list[int]) -> Any:
    first, *rest = inputs
    match kind:
        case "DEQUANTIZE" | "DENSIFY":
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
        case "PAD":
            return first.op("Pad", rest[0][list(_CHANNELS_FIRST)].T.ravel())
        case "DEPTH_TO_SPACE":
            return first.op("DepthToSpace", blocksize=after[1] // before[1])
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
    return _read(operator.BuiltinOptions(), options)


def _read(table: Any, record: Any) -> Any:
    record.Init(table.Bytes, table.Pos)
    return record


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
