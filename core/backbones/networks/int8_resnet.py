"""A ResNet in 8-bit integers from end to end. Each map's scale is fixed beforehand, from sample pictures."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from ...arrays import Features
from ...onnx_graph import Graph, Typed, Value
from .int8 import weight_scales

HEADROOM = 1.25
"""Photographs drive the maps a little harder than the samples do."""


class _Bytes(NamedTuple):
    """A map is (value − zero) × scale."""

    value: Value
    scale: float
    zero: int

    @property
    def inputs(self) -> tuple[Value, float, Typed]:
        return self.value, self.scale, _byte(self.zero)


def with_every_map(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy whose outputs are those of all its nodes, in order."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    probe.graph.output.extend(helper.make_empty_tensor_value_info(node.output[0]) for node in model.graph.node)
    return probe


def quantised_resnet(model: onnx.ModelProto, samples: Mapping[str, Features]) -> onnx.ModelProto:
    """`model` is from `write_onnx`. samples: (pictures, channels, rows, columns) by the name of each node's output."""
    nodes, graph = model.graph.node, Graph()
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    rectified = {node.input[0]: node.output[0] for node in nodes if node.op_type == "Relu"}

    def range_of(name: str) -> tuple[float, Typed]:
        """Where a ReLU follows, the range starts at 0, and so the rounding does its work."""
        sample = samples[rectified.get(name, name)]
        low, high = float(min(sample.min(), 0)), float(sample.max())
        return HEADROOM * (high - low) / 255, _byte(round(-255 * low / (high - low)))

    floats, maps = Value(graph, "pixels"), dict[str, _Bytes]()
    for node in nodes:
        (first, *others), name = node.input, node.output[0]
        if node.op_type == "Sub":
            floats -= constants[others[0]]
        elif node.op_type == "Div":  # Normalised pixels lie between −2.2 and 2.7.
            normalised = _Bytes(floats / constants[others[0]], 0.02, 118)
            maps[name] = normalised._replace(value=graph.op("QuantizeLinear", *normalised.inputs))
        elif node.op_type == "Relu":
            maps[name] = maps[first]
        elif node.op_type == "MaxPool":
            maps[name] = maps[first]._replace(value=maps[first].value.op("MaxPool", **_attributes(node)))
        elif node.op_type == "Add":
            scale, zero = range_of(name)
            terms = *maps[first].inputs, *maps[others[0]].inputs
            maps[name] = _Bytes(graph.op("QLinearAdd", *terms, scale, zero, domain="com.microsoft"), scale, int(zero))
        elif node.op_type == "Conv":
            kernel, bias = (constants[other] for other in others)
            integers, scales = _rounded_kernel(kernel)
            error = kernel - integers * scales[:, None, None, None]
            bias = bias + np.tensordot(error, _tap_means(samples[first], kernel.shape[-1], node), 3)
            steps = np.round(bias / (scales * maps[first].scale)).clip(-(2**30), 2**30).astype(np.int32).view(Typed)
            scale, zero = range_of(name)
            weights = integers.view(Typed), scales, np.zeros(len(kernel), np.int8).view(Typed)
            value = graph.op("QLinearConv", *maps[first].inputs, *weights, scale, zero, steps, **_attributes(node))
            maps[name] = _Bytes(value, scale, int(zero))
        elif node.op_type == "GlobalAveragePool":
            pooled = graph.op("DequantizeLinear", *maps[first].inputs).op("GlobalAveragePool").op("Flatten")
            graph.name(pooled, "features")
            break
    return helper.make_model(
        helper.make_graph(graph.nodes, "int8", model.graph.input, model.graph.output, graph.constants),
        opset_imports=[*model.opset_import, helper.make_opsetid("com.microsoft", 1)],
        ir_version=model.ir_version,
    )


def _rounded_kernel(kernel: Features) -> tuple[NDArray[np.int8], Features]:
    """Each tap passes its rounding error to the next. Neighbouring pixels are alike, so the errors mostly cancel."""
    scales = weight_scales(kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel)), limit=126)
    sums = np.round(kernel.reshape(*kernel.shape[:2], -1).cumsum(axis=2) / scales[:, None, None])
    return np.diff(sums, axis=2, prepend=0).reshape(kernel.shape).astype(np.int8), scales


def _tap_means(sample: Features, size: int, node: onnx.NodeProto) -> Features:
    """What each of a kernel's taps sees on average, padding included: (channels, size, size)."""
    stride, padded = _attributes(node)["strides"][0], np.pad(sample.mean(axis=0), [(0, 0), *[(size // 2,) * 2] * 2])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), axis=(1, 2))
    return windows[:, ::stride, ::stride].mean(axis=(1, 2))


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {attribute.name: list(attribute.ints) for attribute in node.attribute}


def _byte(number: int) -> Typed:
    return np.array(number, np.uint8).view(Typed)
