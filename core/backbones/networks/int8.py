"""DINOv2's matrix products in 8-bit integers. Activations are scaled as they come, so no sample is needed."""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from ...arrays import Features
from .dinov2_weights import HEAD_WIDTH

_ATTENTION = "Reshape Transpose Split Transpose MatMul Mul Softmax MatMul Transpose Reshape"


def quantise(model: onnx.ModelProto, *, patches: bool = False) -> None:
    """In place."""
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    products = [
        node
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in tensors and len(tensors[node.input[1]].dims) == 2
    ]
    heads = tensors[products[-1].input[1]].dims[0] // HEAD_WIDTH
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
    _fuse_attention(graph, heads)
    used = {name for node in graph.node for name in node.input}
    for name in tensors.keys() - used:
        graph.initializer.remove(tensors[name])
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _fuse_attention(graph: onnx.GraphProto, heads: int) -> None:
    """ONNX Runtime's own operator, which no other engine has, spares the transposed copies."""
    nodes, kinds = list(graph.node), _ATTENTION.split()
    for at in reversed(range(len(nodes))):
        steps = nodes[at : at + len(kinds)]
        if [node.op_type for node in steps] == kinds:
            given, parts, attended = steps[0].input[:1], steps[2].output, steps[-1].output
            nodes[at : at + len(steps)] = [
                helper.make_node("Split", given, parts, axis=2, num_outputs=3),
                helper.make_node("MultiHeadAttention", parts, attended, domain="com.microsoft", num_heads=heads),
            ]
    del graph.node[:]
    graph.node.extend(nodes)


def rounded(weights: Features) -> tuple[NDArray[np.int8], Features]:
    """weights: (inputs, outputs). Returns them as integers, and each output's scale."""
    scales = weight_scales(weights)
    return np.round(weights / scales).astype(np.int8), scales


def weight_scales(weights: Features, limit: int = 127) -> Features:
    """Processors without VNNI add each pair of neighbouring products in 16 bits, and clip.

    Two neighbours that come to 128 at most cannot be clipped, so every processor gives the same features.
    """
    pairs = np.add.reduceat(weights, np.arange(0, len(weights), 2))
    return np.maximum(np.abs(np.vstack([weights, pairs])).max(axis=0), 1e-12) / np.float32(limit)
