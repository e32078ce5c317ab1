"""The search for objects in ONNX. It follows `tiled_grid`, `Locator.find` and `Scales.merged`."""

from collections.abc import Sequence

import numpy as np

from ...backbones.grids import MIN_CELLS, PATCH_SIDE
from ...backbones.onnx_crops import for_patches
from ...onnx_graph import Value
from ..onnx import Network
from . import locator as locating
from . import scales as scaling
from .detector import MIN_OBJECTNESS, Detector
from .tiles import OVERLAP, tiles_a_side

SUPPRESSION_ROUNDS = 8
"""As in Cluster-NMS, each settles one more link in any chain of boxes that cover each other."""


def candidates(planes: Value, sides: Value, detector: Detector, network: Network) -> list[Value]:
    """The corners, objectness and votes. The objectness of one that was suppressed is 0."""
    assert detector.locator
    scales, least = detector.scales, MIN_OBJECTNESS * detector.threshold
    grids = [_tiled_grid(network, planes, sides, scales.patches(zoom)) for zoom in scales.zooms]
    return _merged([_found(grid, detector.locator, least) for grid in grids], scales, detector.threshold)


def top(values: Value, wanted: Value, at_least: int = 1) -> Value:
    """The indexes of the largest, as many as are `wanted`."""
    values.graph.op("TopK", values, wanted.integers().op("ReduceSum").op("Max", at_least), outputs=2)
    return Value(values.graph, values.graph.nodes[-1].output[1])


def _tiled_grid(network: Network, planes: Value, sides: Value, patches: float) -> Value:
    graph, pixels = planes.graph, for_patches(planes, sides, patches)
    if (count := tiles_a_side(patches)) == 1:
        return network(pixels)
    cells = pixels.op("Shape", start=2) / PATCH_SIDE
    lengths = ((cells + (count - 1)) / count + OVERLAP).op("Max", MIN_CELLS).op("Min", cells)

    def tile(index: Value) -> Value:
        start = graph.op("Gather", np.argwhere(np.ones((count, count))), index) * (cells - lengths) / (count - 1)
        return network(pixels.op("Slice", start * PATCH_SIDE, (start + lengths) * PATCH_SIDE, [2, 3]))

    tiles = graph.loop(graph.op("Identity", count**2), tile)
    grid = tiles.op("Reshape", graph.op("Concat", [count, count], lengths, [-1], axis=0))
    grid = grid.op("Transpose", perm=[0, 2, 1, 3, 4]).op("Reshape", graph.op("Concat", lengths * count, [-1], axis=0))
    for axis in (0, 1):
        indexes = graph.op("Range", 0, cells[axis], 1)
        owners = indexes * count / cells[axis]
        places = owners * lengths[axis] + indexes - owners * (cells - lengths)[axis] / (count - 1)
        grid = grid.op("Gather", places, axis=axis)
    return grid


def _found(grid: Value, locator: locating.Locator, least: float) -> list[Value]:
    """`Locator.find`: the corners, objectness, votes and cells. There is always one, whose objectness may be 0."""
    graph, shape = grid.graph, grid.op("Shape", end=2)
    maps = grid.op("Transpose", perm=[2, 0, 1]).op("Unsqueeze", [0]).op("Pad", [0, 0, 1, 1, 0, 0, 1, 1], mode="edge")
    said = maps.op("Conv", _as_kernel(locator), locator.weights[-1]).op("Reshape", [locator.weights.shape[1], -1])
    voters, heat_map = top(said[0], said[0].op("Greater", locating.MIN_HEAT)), said[0].op("Reshape", shape).op("Relu")
    said = said.op("Transpose")[voters]
    heat, offsets, log_sides, votes = (said.op("Slice", [a], [b], [1]) for a, b in ((0, 1), (1, 3), (3, 5), (5, 2**31)))
    heat, cells = heat.op("Max", 1e-6), shape[[1, 0]].floats()
    listed = voters.op("Unsqueeze", [1])
    places = listed.op("Mod", shape[1]).op("Concat", listed / shape[1], axis=1).floats() + 0.5
    sides = log_sides.op("Clip", *locating.LOG_SIDES).op("Exp") / cells
    centres = places / cells + offsets * sides
    proposed = (centres - sides * 0.5).op("Concat", centres + sides * 0.5, axis=1).op("Clip", 0.0, 1.0)

    agreeing = _iou(proposed).op("Greater", locating.AGREEING).floats()
    agreeing = agreeing.op("Max", agreeing.op("EyeLike")) * heat.op("Transpose")
    shares = (agreeing * heat.op("Transpose")).op("LpNormalization", p=1)
    corners = shares @ proposed
    covered = (_areas(corners) * cells.op("ReduceProd")).op("Max", locating.MIN_CELLS_IN_BOX)
    objectness = (heat.op("Squeeze", [1]) * agreeing.op("ReduceSum", [1], keepdims=0) / covered).op("Sqrt")
    batched = corners.op("Unsqueeze", [0]), objectness.op("Unsqueeze", [0, 1])
    kept = graph.op("NonMaxSuppression", *batched, [2**31], [locating.SUPPRESSED]).op("Gather", 2, axis=1)
    corners, votes = corners[kept], (shares @ votes)[kept]
    objectness = objectness[kept] * _peakedness(heat_map, corners, cells)
    worthy = objectness.op("Greater", least)
    columns = corners, objectness * worthy.floats(), votes, (_areas(corners) * cells.op("ReduceProd")).op("Sqrt")
    order = top(objectness, worthy)
    return [column[order] for column in columns]


def _peakedness(heat: Value, corners: Value, cells: Value) -> Value:
    edges, windows, bells = corners.split(4, axis=1), [], []
    for axis in (0, 1):
        start, end = edges[axis] * cells[axis], edges[axis + 2] * cells[axis]
        side = (end - start).op("Max", locating.MIN_SIDE)
        away = (heat.graph.op("Range", 0.5, cells[axis], 1.0) - (start + end) * 0.5).op("Abs")
        windows.append((side * locating.REACH - away + 0.5).op("Clip", 0.0, 1.0))
        bells.append(((away / side).op("Pow", 2.0) / (-2 * locating.SPREAD**2)).op("Exp"))
    (across, down), (bell_across, bell_down) = windows, bells
    product = _sums((down * bell_down) @ heat * across * bell_across)
    bell = _sums(across * bell_across * bell_across) * _sums(down * bell_down * bell_down)
    return product * product / (bell * _sums(down @ (heat * heat) * across) + 1e-9)


def _merged(found: Sequence[list[Value]], scales: scaling.Scales, threshold: float) -> list[Value]:
    """`Scales.merged`: the corners, objectness and votes."""
    graph = found[0][0].graph
    parts = []
    for zoom, (corners, objectness, votes, cells) in zip(scales.zooms, found, strict=True):
        if zoom < scales.zooms[-1]:
            objectness *= (cells / scales.small).op("Min", 1.0)
        if zoom > scales.home:
            objectness = objectness / (cells / scales.large).op("Max", 1.0) * scaling.FINER
        as_taught = cells.op("Clip", scales.small, scales.large * scaling.LARGE).op("Equal", cells).floats()
        standing = objectness * (as_taught * ((scaling.AS_TAUGHT - 1) * (zoom == scales.home)) + 1.0)
        parts.append((corners, objectness, standing, votes, objectness * 0.0 + zoom))
    corners, objectness, standing, votes, zooms = (
        graph.op("Concat", *each, axis=0) for each in zip(*parts, strict=True)
    )

    overlap, same = _iou(corners), _column(zooms).op("Equal", zooms).floats()
    inner = graph.op("Gather", np.array(scales.inner, int), votes.op("ArgMax", axis=1, keepdims=0))
    smaller = _column(_areas(corners)).op("Min", _areas(corners))
    within = _intersections(corners).op("Greater", smaller * scaling.PART).op("And", _column(inner).op("Equal", inner))
    covered = overlap.op("Greater", locating.SUPPRESSED).floats().op("Max", within.floats() * (1.0 - same))
    alike, surest = overlap.op("Greater", scaling.SAME).floats(), objectness.op("ReduceMax").op("Max", 1e-12)
    ranks = standing * (_largest(alike * (1.0 - same) * objectness) / surest * scaling.AGREEMENT + 1.0)
    beaten_by = covered * _column(ranks).op("Less", ranks).floats()
    kept = objectness * 0.0 + 1.0
    for _ in range(SUPPRESSION_ROUNDS):
        kept = 1.0 - (beaten_by @ kept).op("Min", 1.0)

    weights = (alike * standing.op("Pow", scaling.SHARPNESS)).op("LpNormalization", p=1)
    best = _largest(same * (objectness * kept)) / surest.op("Max", scaling.SURE * threshold)
    objectness = objectness * kept * zooms.op("Equal", scales.home).floats().op("Max", best)
    return [weights @ corners, objectness, weights @ votes]


def _as_kernel(locator: locating.Locator) -> np.ndarray:
    """A linear map of `rows_of` is a 3 × 3 convolution."""
    own, beside = np.split(locator.weights[:-1], [locating.DIM])
    kernel = np.zeros((9, *own.shape), np.float32)
    kernel[4], kernel[1::2] = own, locating.PROJECTION @ beside.reshape(4, locating.NEIGHBOUR_DIM, -1)
    return kernel.T.reshape(-1, locating.DIM, 3, 3)


def _areas(corners: Value) -> Value:
    start, end = corners.split(2, axis=1)
    return (end - start).op("ReduceProd", [1], keepdims=0)


def _intersections(corners: Value) -> Value:
    left, upper, right, lower = corners.split(4, axis=1)
    across, down = (
        (end.op("Min", end.op("Transpose")) - start.op("Max", start.op("Transpose"))).op("Relu")
        for start, end in ((left, right), (upper, lower))
    )
    return across * down


def _iou(corners: Value) -> Value:
    shared = _intersections(corners)
    return shared / (_column(_areas(corners)) + _areas(corners) - shared).op("Max", 1e-12)


def _column(values: Value) -> Value:
    return values.op("Unsqueeze", [1])


def _sums(rows: Value) -> Value:
    return rows.op("ReduceSum", [1], keepdims=0)


def _largest(rows: Value) -> Value:
    return rows.op("ReduceMax", [1], keepdims=0)
