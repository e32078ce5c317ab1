"""Writing an ONNX graph as expressions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


@dataclass(frozen=True)
class Value:
    graph: "Graph"
    name: str

    def op(self, kind: str, /, *others: Any, **attributes: Any) -> "Value":
        return self.graph.op(kind, self, *others, **attributes)

    def split(self, count: int, axis: int) -> list["Value"]:
        self.op("Split", outputs=count, num_outputs=count, axis=axis)
        return [Value(self.graph, name) for name in self.graph.nodes[-1].output]

    def floats(self) -> "Value":
        return self.op("Cast", to=onnx.TensorProto.FLOAT)

    def doubles(self) -> "Value":
        return self.op("Cast", to=onnx.TensorProto.DOUBLE)

    def integers(self) -> "Value":
        return self.op("Cast", to=onnx.TensorProto.INT64)

    def unit(self) -> "Value":
        return self / self.op("ReduceL2").op("Max", 1e-12)

    def __getitem__(self, index: Any) -> "Value":
        """Along the first axis."""
        return self.op("Gather", index)

    def __rsub__(self, other: Any) -> "Value":
        return self.graph.op("Sub", other, self)

    def __add__(self, other: Any) -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.op("Div", other)

    def __matmul__(self, other: Any) -> "Value":
        return self.op("MatMul", other)


class Typed(np.ndarray):
    """A constant that keeps its type. Other whole numbers become int64, as shapes and indexes must be."""


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.opsets: dict[str, int] = {}
        self._called: dict[int, tuple[int, onnx.ModelProto]] = {}
        self._in_loops = 0

    @property
    def _count(self) -> int:
        """Of all nodes so far, which makes a name unique."""
        return len(self.nodes) + self._in_loops

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Value:
        """An input is a `Value`, None for one that is left out, or numbers, of which fractions become float32.

        Returns the first of its outputs.
        """
        names, output = list(map(self._name, inputs)), f"{kind}.{self._count}"
        self.nodes.append(helper.make_node(kind, names, [output + "'" * at for at in range(outputs)], **attributes))
        return Value(self, output)

    def name(self, value: Value, name: str) -> None:
        self.nodes.append(helper.make_node("Identity", [value.name], [name]))

    def call(self, model: onnx.ModelProto, argument: Value) -> Value:
        """Take in a whole model of one input and one output. One that is called again shares its weights."""
        first = self._called.setdefault(id(model), (self._count, model))[0]
        prefix, again = f"network{self._count}/", first != self._count
        inner = onnx.compose.add_prefix_graph(model.graph, prefix)
        self.name(argument, inner.input[0].name)
        if again:
            for tensor in model.graph.initializer:
                self.name(Value(self, f"network{first}/{tensor.name}"), prefix + tensor.name)
        else:
            self.constants += inner.initializer
        self.nodes += inner.node
        self.opsets |= {opset.domain: opset.version for opset in model.opset_import}
        return Value(self, inner.output[0].name)

    def loop(self, count: Value, body: Callable[[Value], Value]) -> Value:
        """The body's floats for each index below `count`, along a new first axis."""
        start, index, going = len(self.nodes), f"index.{self._count}", f"going.{self._count}"
        floats, still_going = body(Value(self, index)), Value(self, going).op("Identity")
        declare, kinds = helper.make_tensor_value_info, onnx.TensorProto
        inputs = [declare(index, kinds.INT64, []), declare(going, kinds.BOOL, [])]
        outputs = [declare(still_going.name, kinds.BOOL, []), declare(floats.name, kinds.FLOAT, None)]
        inner = helper.make_graph(self.nodes[start:], index, inputs, outputs)
        self._in_loops += len(inner.node)
        del self.nodes[start:]
        return count.op("Loop", None, body=inner)

    def _name(self, value: Any) -> str:
        if value is None or isinstance(value, Value):
            return value.name if value else ""
        array, name = np.asarray(value), f"constant.{len(self.constants)}"
        kind = value.dtype if isinstance(value, Typed) else "f4" if array.dtype.kind == "f" else "i8"
        self.constants.append(numpy_helper.from_array(array.astype(kind), name))
        return name
