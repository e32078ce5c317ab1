"""What a task is given to write itself as an ONNX graph, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..onnx_graph import Value

Network = Callable[[Value], Value]


@dataclass(frozen=True)
class Networks:
    image: Value
    """The file's input: uint8 (height, width, 3)."""
    backbones: Sequence[tuple[int, Network]]
    """Each with the size of its input."""
    patches: Network | None


@dataclass(frozen=True)
class Exported:
    outputs: Mapping[str, tuple[int, Any]]
    """The type and the shape of each."""
    values: Sequence[Value]
    classes: Mapping[str, int]
    """Their numbers, in the order of the outputs."""
    metadata: Mapping[str, Any]
