"""An inspector in ONNX. It follows `Inspector.examine`."""

import numpy as np
from onnx import TensorProto

from ...backbones.onnx_crops import for_patches, shrunk
from ...onnx_graph import Value
from ...tasks.inspect import bank, part
from ...tasks.inspect.inspector import MIN_AREA, Inspector
from ..onnx import Exported, Network, Networks
from .verdicts import VERDICTS

OUTPUTS = {
    "present": (TensorProto.BOOL, []),
    "anomaly": (TensorProto.FLOAT, []),
    "heat": (TensorProto.FLOAT, ["height", "width"]),
}
_IDENTITY = np.eye(2, 3)[None]


def exported(inspector: Inspector, networks: Networks) -> Exported | None:
    if not (inspector.bank and networks.patches):
        return None
    classes = {name: number for number, name in VERDICTS.items()}
    return Exported(OUTPUTS, _inspect(networks.image, inspector, networks.patches), classes, {"threshold": 1.0})


def _inspect(image: Value, inspector: Inspector, patches: Network) -> list[Value]:
    assert inspector.finder and inspector.bank
    (planes, sides), finder = shrunk(image), inspector.finder
    size = sides[[1, 0]]
    mask = patches(for_patches(planes, sides, part.COARSE_PATCHES)) @ finder.direction + finder.offset
    mask = _without_intruders(mask)
    present = _ramp(mask, part.SURELY_PART).op("ReduceMean", keepdims=0).op("GreaterOrEqual", MIN_AREA * finder.area)
    centre, lengths, turn = _pose(mask, size, finder.min_elongation)
    # ONNX samples by coordinates that run from −1 to 1 across a picture.
    to_picture = _affine(turn * lengths / size.op("Unsqueeze", [1]), centre / size * 2.0 - 1.0)
    cut = planes.op(
        "GridSample", _places(to_picture, lengths[[1, 0]].op("Round").op("Max", 1.0).integers()), padding_mode="border"
    )
    grid = patches(for_patches(cut.op("Round"), lengths[[1, 0]], bank.FINE_PATCHES))

    shape, masks = grid.op("Shape", end=2), mask.op("Unsqueeze", [0, 1])
    places, grown = _places(to_picture, shape), (masks + masks.op("MaxPool", kernel_shape=[3, 3], pads=[1] * 4)) * 0.5
    of_mask = _ramp(grown.op("GridSample", places, padding_mode="border")[0][0], part.GROWN)
    inner = 1.0 - _ramp(_cells(shape).op("ReduceL2", [2], keepdims=0) * 0.5, part.INNER)
    in_picture = _ramp(0.5 - places[0].op("Abs").op("ReduceMax", [2], keepdims=0) * 0.5, part.EDGE)
    maps = grid.op("Transpose", perm=[2, 0, 1]).op("Unsqueeze", [0]).op("Pad", [0, 0, 1, 1, 0, 0, 1, 1], mode="edge")
    around = maps.op("AveragePool", kernel_shape=[3, 3])[0].op("Transpose", perm=[1, 2, 0])
    pooled = (grid * (1.0 - bank.POOLING) + around * float(bank.POOLING)).op("LpNormalization")
    distances = (1.0 - (pooled @ inspector.bank.patches.T).op("ReduceMax", [2], keepdims=0)).op("Relu")
    focus = _ramp(grid @ finder.direction + finder.offset, part.FINE_PART) * (1 - part.BENCH_WEIGHT) + part.BENCH_WEIGHT
    heat = distances * of_mask.op("Max", inner) * focus * in_picture * present.floats() / inspector.threshold
    anomaly = image.graph.op("TopK", heat.op("Reshape", [-1]), [bank.WORST_PATCHES], outputs=2).op(
        "ReduceMean", keepdims=0
    )

    back = turn.op("Transpose") / lengths.op("Unsqueeze", [1])
    to_cut = _affine(back * size, back @ (size - centre * 2.0))
    return [
        present,
        anomaly,
        heat.op("Unsqueeze", [0, 1]).op("GridSample", _places(to_cut, image.op("Shape", end=2)))[0][0],
    ]


def _without_intruders(mask: Value) -> Value:
    masks, cross = mask.op("Unsqueeze", [0, 1]), np.array([[[[0.0, 1, 0], [1, 1, 1], [0, 1, 0]]]])
    solid = masks.op("Greater", part.SURELY_PART[0]).floats()
    middle = (_cells(mask.op("Shape")).op("ReduceSumSquare", [2], keepdims=0) / (-8 * part.MIDDLE_SPREAD**2)).op("Exp")
    central = masks.op("Pad", [0, 0, 1, 1] * 2, mode="edge").op("AveragePool", kernel_shape=[3, 3]) * middle
    border = (solid * 0.0).op("Slice", [1, 1], [-1, -1], [2, 3]).op("Pad", [0, 0, 1, 1] * 2, 1.0)
    own, outer = central.op("Equal", central.op("ReduceMax")).floats(), border * solid
    for _ in range(part.GROWING_STEPS):
        own, outer = (cells.op("Conv", cross, pads=[1] * 4).op("Min", solid) for cells in (own, outer))
    return mask * (1.0 - outer * (1.0 - own))[0][0]


def _pose(mask: Value, size: Value, min_elongation: float) -> tuple[Value, Value, Value]:
    """The centre, the width and height, and the rotation matrix."""
    graph, shape = mask.graph, mask.op("Shape")
    points = (_cells(shape).op("Reshape", [-1, 2]) + 1.0) * size * 0.5
    masses, cell = _ramp(mask, part.SURELY_PART).op("Reshape", [-1]) + 1e-6, size[0] / shape[1].floats()

    def moments(masses: Value) -> tuple[Value, Value, Value, Value]:
        shares = masses / masses.op("ReduceSum")
        offsets = points - (centre := shares @ points)
        spread = (offsets.op("Transpose") * shares) @ offsets + cell * cell * (np.eye(2) / 12)
        return centre, spread[0][0], spread[0][1], spread[1][1]

    centre, across, both, down = moments(masses)
    x, y = ((points - centre).op("Gather", axis, axis=1) for axis in (0, 1))
    away = ((x * x * down - x * y * both * 2.0 + y * y * across) / (across * down - both * both)).op("Relu").op("Sqrt")
    centre, across, both, down = moments(masses * (1.0 - _ramp(away, part.OUTLYING)))
    middle, half = (across + down) * 0.5, (across - down) * 0.5
    gap = (half * half + both * both).op("Sqrt").op("Max", 1e-9)
    is_round = (middle + gap).op("Less", (middle - gap) * min_elongation**2)
    angle = (half / gap).op("Clip", -1.0, 1.0).op("Acos") * graph.op("Where", both.op("Less", 0.0), -0.5, 0.5)
    angle = is_round.op("Where", 0.0, angle)
    variances = is_round.op("Where", across * [1.0, 0] + down * [0, 1.0], middle + gap * [1.0, -1])
    return centre, variances.op("Sqrt") * part.SIDE, angle.op("Cos") * np.eye(2) + angle.op("Sin") * [[0, -1.0], [1, 0]]


def _ramp(values: Value, ends: tuple[float, float]) -> Value:
    return ((values - float(ends[0])) / float(ends[1] - ends[0])).op("Clip", 0.0, 1.0)


def _affine(axes: Value, shift: Value) -> Value:
    return axes.op("Concat", shift.op("Unsqueeze", [1]), axis=1).op("Unsqueeze", [0])


def _places(affine: Value, shape: Value) -> Value:
    return affine.op("AffineGrid", affine.graph.op("Concat", [1, 1], shape, axis=0))


def _cells(shape: Value) -> Value:
    """(rows, columns, 2)."""
    return _places(shape.graph.op("Identity", _IDENTITY), shape)[0]
