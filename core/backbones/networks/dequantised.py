"""An int8 graph that computes in float32 from the same stored weights, for WebGPU, which has no int8 operators."""

import numpy as np
from onnx import helper, numpy_helper

from ...onnx_graph import Graph, Value
from .dinov2_weights import HEAD_WIDTH


def dequantised(int8: Graph) -> Graph:
    """Its constants start with those of `int8`. ONNX Runtime multiplies the weights out as it loads."""
    graph, tensors = Graph(), {tensor.name: tensor for tensor in int8.constants}
    graph.constants += int8.constants

    def array(constant: Value) -> np.ndarray:
        return numpy_helper.to_array(tensors[constant.name])

    def rectified(maps: Value, zero: Value) -> Value:
        """In bytes, a range that starts at 0 does a ReLU's work."""
        return maps if array(zero) else maps.op("Relu")

    for node in int8.nodes:
        given = [Value(graph, name) for name in node.input]
        match node.op_type:
            case "QuantizeLinear" | "DequantizeLinear":
                made = given[0]
            case "DynamicQuantizeMatMul":
                tokens, weights, scales = given[:3]
                made = tokens @ weights.op("DequantizeLinear", scales, axis=1)
                made = made + given[4] if len(given) > 4 else made
            case "QLinearConv":
                maps, scale, _, kernel, scales, _, _, zero, steps = given
                kernel = kernel.op("DequantizeLinear", scales, axis=0)
                bias = array(steps) * array(scales) * array(scale)
                attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
                made = rectified(maps.op("Conv", kernel, bias, **attributes), zero)
            case "MultiHeadAttention":
                query, key, value = (each.op("Reshape", [0, 0, -1, HEAD_WIDTH]) for each in given)
                products = query.op("Transpose", perm=[0, 2, 1, 3]) @ key.op("Transpose", perm=[0, 2, 3, 1])
                attended = (products * HEAD_WIDTH**-0.5).op("Softmax") @ value.op("Transpose", perm=[0, 2, 1, 3])
                made = attended.op("Transpose", perm=[0, 2, 1, 3]).op("Reshape", [0, 0, -1])
            case "QLinearAdd":
                made = rectified(given[0] + given[3], given[7])
            case _:
                graph.nodes.append(node)
                continue
        graph.name(made, node.output[0])
    return graph
