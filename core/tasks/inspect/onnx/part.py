"""Finding the part, in ONNX."""

import numpy as np

from ....onnx_graph import Value
from .. import part
from .arrays import Box, above, centres_of, column, flat, joined, mean_around, ramp, reduced, shape_of

_CROSS = np.array([[[[0.0, 1, 0], [1, 1, 1], [0, 1, 0]]]])


def mask_of(finder: part.PartFinder, grid: Value) -> Value:
    return grid @ finder.direction + finder.offset


def border_of(grid: Value) -> Value:
    return (grid * 0.0).op("Slice", [1, 1], [-1, -1], [0, 1]).op("Pad", [1] * 4, 1.0)


def grown(cells: Value, within: Value) -> Value:
    cells, within = (each.op("Unsqueeze", [0, 1]) for each in (cells, within))
    for _ in range(part.GROWING_STEPS):
        cells = cells.op("Conv", _CROSS, pads=[1] * 4).op("Min", within)
    return cells[0][0]


def without_intruders(mask: Value) -> Value:
    solid = above(mask, part.SURELY_PART[0])
    middle = (reduced("SumSquare", centres_of(shape_of(mask)) - 0.5, 2) / (-2 * part.MIDDLE_SPREAD**2)).op("Exp")
    central = reduced("Sum", mean_around(column(mask)), 2) * middle
    own = grown(central.op("Equal", reduced("Max", central)).floats(), solid)
    return mask * (1.0 - grown(border_of(mask) * solid, solid) * (1.0 - own))


def moments(points: Value, masses: Value, cell: Value) -> tuple[Value, Value]:
    shares = masses / reduced("Sum", masses)
    offsets = points - (centre := shares @ points)
    return centre, (offsets.op("Transpose") * shares) @ offsets + cell * cell * (np.eye(2) / 12)


def variances_of(spread: Value) -> Value:
    """Along the long axis, and the short one."""
    across, both, down = spread[0][0], spread[0][1], spread[1][1]
    return (across + down) * 0.5 + reduced("L2", joined([(across - down) * 0.5, both])) * [1.0, -1]


def pose_of(mask: Value, size: Value, min_elongation: float) -> Box:
    points, cell = flat(centres_of(shape_of(mask)), 2) * size, size[0] / shape_of(mask)[1].floats()
    masses = flat(ramp(mask, part.SURELY_PART)) + 1e-6
    centre, spread = moments(points, masses, cell)
    inverse = spread[[1, 0]].op("Gather", [1, 0], axis=1) * [[1.0, -1], [-1, 1]] / spread.op("Det")
    away = reduced("Sum", ((points - centre) @ inverse) * (points - centre), 1).op("Relu").op("Sqrt")
    centre, spread = moments(points, masses * (1.0 - ramp(away, part.OUTLYING)), cell)

    variances, across, both, down = variances_of(spread), spread[0][0], spread[0][1], spread[1][1]
    is_round = variances[0].op("Less", variances[1] * min_elongation**2)
    cosine = (across - down) / (variances[0] - variances[1]).op("Max", 1e-9)
    angle = cosine.op("Clip", -1.0, 1.0).op("Acos") * (0.5 - above(both * -1.0, 0.0))
    angle = is_round.op("Where", 0.0, angle + above(angle * -1.0, np.pi / 4) * np.pi)
    sides = is_round.op("Where", joined([across, down]), variances).op("Sqrt") * part.SIDE
    return Box(centre, sides, angle.op("Cos") * np.eye(2) + angle.op("Sin") * [[0, -1.0], [1, 0]])
