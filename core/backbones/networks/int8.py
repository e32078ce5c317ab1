"""DINOv2's matrix products in 8-bit integers. Activations are scaled as they come, so no sample is needed."""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from ...arrays import Features


def quantise(model: onnx.ModelProto, *, patches: bool = False) -> None:
    """In place."""
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    products = [
        node
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in tensors and len(tensors[node.input[1]].dims) == 2
    ]
    biases = {node.input[0]: node for node in graph.node if node.op_type == "Add" and node.input[1] in tensors}
    # Every later step enlarges the first one's errors, and the last four have only the class token to work on.
    # A patch network's first step is a convolution, and all its tokens go through to the end.
    for node in products[:-1] if patches else products[1:-4]:
        names = [f"{node.output[0]}.{part}" for part in ("int8", "scales")]
        arrays = rounded(numpy_helper.to_array(tensors[node.input[1]]))
        graph.initializer.extend(map(numpy_helper.from_array, arrays, names))
        node.op_type, node.domain = "DynamicQuantizeMatMul", "com.microsoft"
        node.input[1:] = names
        if (adding := biases.get(node.output[0])) is not None:
            node.input.extend(["", adding.input[1]])
            node.output[0] = adding.output[0]
            graph.node.remove(adding)
    used = {name for node in graph.node for name in node.input}
    for name in tensors.keys() - used:
        graph.initializer.remove(tensors[name])
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def rounded(weights: Features) -> tuple[NDArray[np.int8], Features]:
    """weights: (inputs, outputs). Returns them as integers, and each output's scale.

    Processors without VNNI add each pair of neighbouring products in 16 bits, and clip. Two neighbours that come to
    128 at most cannot be clipped, so every processor gives the same features.
    """
    pairs = np.add.reduceat(weights, np.arange(0, len(weights), 2))
    scales = np.maximum(np.abs(np.vstack([weights, pairs])).max(axis=0), 1e-12) / np.float32(127)
    return np.round(weights / scales).astype(np.int8), scales
