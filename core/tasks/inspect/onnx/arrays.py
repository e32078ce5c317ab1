"""The few operations on grids that the rest is written in. A grid is (rows, columns) or (rows, columns, dim)."""

from typing import Any, NamedTuple

import numpy as np

from ....backbones.onnx_crops import for_patches
from ....onnx_graph import Value
from ...onnx import Network
from ..cut import POOLING

_IDENTITY = np.eye(2, 3)[None]


class Box(NamedTuple):
    """As `RotatedBox`, in the picture's pixels."""

    centre: Value
    sides: Value
    turn: Value
    """The rotation matrix."""

    def place(self, shares: Value) -> Value:
        return ((shares - 0.5) * self.sides) @ self.turn.op("Transpose") + self.centre

    def shares_of(self, points: Value) -> Value:
        return ((points - self.centre) @ self.turn) / self.sides + 0.5


class Image(NamedTuple):
    planes: Value
    """(1, 3, height, width)."""
    size: Value
    """The width and the height."""
    network: Network

    def pixels(self, shares: Value) -> Value:
        """(1, 3, rows, columns)."""
        return _sample(self.planes, shares, "border")

    def grid(self, patches: Value | float, box: Box | None = None) -> Value:
        if not box:
            return self.network(for_patches(self.planes, self.size[[1, 0]], patches))
        sides = box.sides[[1, 0]]
        cut = self.pixels(box.place(centres_of(sides.op("Round").op("Max", 1.0).integers())) / self.size)
        return self.network(for_patches(cut.op("Round"), sides, patches))


def reduced(kind: str, values: Value, *axes: int) -> Value:
    """Over all axes, unless some are given."""
    return values.op(f"Reduce{kind}", list(axes) or None, keepdims=0)


def column(values: Value) -> Value:
    return values.op("Unsqueeze", [-1])


def flat(values: Value, *dim: int) -> Value:
    return values.op("Reshape", [-1, *dim])


def joined(values: list[Value], axis: int = 0) -> Value:
    """Along a new axis."""
    return values[0].graph.op("Concat", *(each.op("Unsqueeze", [axis]) for each in values), axis=axis)


def above(values: Value, limit: Any) -> Value:
    """As 0 or 1."""
    return values.op("Greater", limit).floats()


def ramp(values: Value, ends: tuple[float, float]) -> Value:
    return ((values - float(ends[0])) / float(ends[1] - ends[0])).op("Clip", 0.0, 1.0)


def shape_of(grid: Value) -> Value:
    return grid.op("Shape", end=2)


def centres_of(shape: Value) -> Value:
    """(rows, columns, 2), as shares."""
    graph = shape.graph
    return graph.op("AffineGrid", _IDENTITY, graph.op("Concat", [1, 1], shape, axis=0))[0] * 0.5 + 0.5


def planes_of(grid: Value) -> Value:
    return grid.op("Transpose", perm=[2, 0, 1]).op("Unsqueeze", [0])


def grid_of(planes: Value) -> Value:
    return planes[0].op("Transpose", perm=[1, 2, 0])


def sampled(grid: Value, shares: Value) -> Value:
    """Of a grid with three axes."""
    return grid_of(_sample(planes_of(grid), shares, "border"))


def sampled_map(values: Value, shares: Value, beyond: str = "border") -> Value:
    """Of a grid with two axes."""
    return _sample(values.op("Unsqueeze", [0, 1]), shares, beyond)[0][0]


def highest_around(values: Value) -> Value:
    return values.op("Unsqueeze", [0, 1]).op("MaxPool", kernel_shape=[3, 3], pads=[1] * 4)[0][0]


def mean_around(grid: Value) -> Value:
    return grid_of(planes_of(grid).op("Pad", [0, 0, 1, 1] * 2, mode="edge").op("AveragePool", kernel_shape=[3, 3]))


def pooled(grid: Value) -> Value:
    return (grid * (1.0 - POOLING) + mean_around(grid) * POOLING).op("LpNormalization")


def distances(grid: Value, good: Any) -> Value:
    """Each patch's cosine distance from the nearest good one."""
    return (1.0 - reduced("Max", grid @ good.T, -1)).op("Relu") if len(good) else reduced("Max", grid, -1) * 0.0 + 1.0


def _sample(planes: Value, shares: Value, beyond: str) -> Value:
    # ONNX samples by coordinates that run from −1 to 1 across a picture.
    return planes.op("GridSample", (shares * 2.0 - 1.0).op("Unsqueeze", [0]), padding_mode=beyond)
