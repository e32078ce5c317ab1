"""An int8 graph that computes in float32 from the same stored weights, for WebGPU, which has no int8 operators."""

import numpy as np
from onnx import helper, numpy_helper

from ...onnx_graph import Graph, Value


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
            case "QLinearAdd":
                made = rectified(given[0] + given[3], given[7])
            case _:
                graph.nodes.append(node)
                continue
        graph.name(made, node.output[0])
    return graph
