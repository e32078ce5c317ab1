"""A detector in ONNX. It follows `Locator.find` and `Detector.judge`."""

from collections.abc import Sequence

import numpy as np
from onnx import TensorProto

from ...backbones.onnx_crops import for_patches, shrunk
from ...onnx_graph import Value
from ...tasks.detect import detector as judging
from ...tasks.detect import locator as locating
from ...tasks.detect.augmentations import MARGIN, PATCHES
from ...tasks.detect.detector import Detector
from ..onnx import Exported, Network, Networks

OUTPUTS = {
    "boxes": (TensorProto.FLOAT, ["objects", 4]),
    "scores": (TensorProto.FLOAT, ["objects"]),
    "classes": (TensorProto.INT64, ["objects"]),
}


def exported(detector: Detector, networks: Networks) -> Exported | None:
    if not (detector.classes and networks.patches):
        return None
    values = _detect(networks.image, detector, networks.patches, networks.backbones)
    return Exported(OUTPUTS, values, detector.classes, {"threshold": detector.strictness})


def _detect(image: Value, detector: Detector, patches: Network, networks: Sequence[tuple[int, Network]]) -> list[Value]:
    """The `OUTPUTS`, surest first. Each of the `networks` comes with the size of its input."""
    assert detector.locator
    planes, sides = shrunk(image)
    corners, objectness, votes = _candidates(patches(for_patches(planes, sides, PATCHES)), detector.locator)
    worthy = objectness.op("Greater", judging.MIN_OBJECTNESS * detector.threshold)
    # The networks cannot take an empty batch, so the best goes on even if it is unworthy.
    count = worthy.integers().op("ReduceSum").op("Max", 1)
    corners, objectness, votes, worthy = (each.op("Slice", [0], count) for each in (corners, objectness, votes, worthy))

    logits = votes * judging.VOTE_SHARPNESS
    if detector.crop_classifier:
        start, end = corners.split(2, axis=1)
        margin, size = (end - start) * ((MARGIN - 1) / 2), sides[[1, 0, 1, 0]]
        places = ((start - margin).op("Concat", end + margin, axis=1).op("Clip", 0.0, 1.0) * size).op("Round")
        batch = (objectness * 0.0).integers()
        views = [
            run(planes.op("RoiAlign", places, batch, output_height=side, output_width=side)) for side, run in networks
        ]
        named = detector.crop_classifier.in_onnx(views).op("Max", judging.MIN_PROBABILITY)
        logits = logits * (1 - judging.CROP_SHARE) + named.op("Slice", [0], [-1], [1]).op("Log") * judging.CROP_SHARE
        objectness *= 1.0 - named.op("Gather", -1, axis=1) * 0.5
    shares = logits.op("Softmax")
    odds = (objectness / detector.threshold).op("Pow", 2.0) * shares.op("ReduceMax", [1], keepdims=0)
    scores = odds / (odds + 1.0)

    shown = worthy.op("And", scores.op("GreaterOrEqual", float(detector.strictness)))
    order = _top(scores * shown.floats(), shown.integers().op("ReduceSum"))
    start, end = (corners * image.op("Shape").floats()[[1, 0, 1, 0]]).split(2, axis=1)
    return [
        start.op("Concat", end - start, axis=1)[order],
        scores[order],
        shares.op("ArgMax", axis=1, keepdims=0)[order],
    ]


def _candidates(grid: Value, locator: locating.Locator) -> tuple[Value, Value, Value]:
    graph, shape = grid.graph, grid.op("Shape", end=2)
    maps = grid.op("Transpose", perm=[2, 0, 1]).op("Unsqueeze", [0]).op("Pad", [0, 0, 1, 1, 0, 0, 1, 1], mode="edge")
    said = maps.op("Conv", _as_kernel(locator), locator.weights[-1]).op("Reshape", [locator.weights.shape[1], -1])
    voters = _top(
        said[0], said[0].op("Greater", locating.MIN_HEAT).integers().op("ReduceSum").op("Clip", 1, locating.MAX_VOTERS)
    )
    said = said.op("Transpose")[voters]
    heat, offsets, log_sides, votes = (said.op("Slice", [a], [b], [1]) for a, b in ((0, 1), (1, 3), (3, 5), (5, 2**31)))
    heat, cells = heat.op("Max", 1e-6), shape[[1, 0]].floats()
    listed = voters.op("Unsqueeze", [1])
    places = listed.op("Mod", shape[1]).op("Concat", listed / shape[1], axis=1).floats() + 0.5
    sides = log_sides.op("Clip", *locating.LOG_SIDES).op("Exp") / cells
    centres = places / cells + offsets * sides
    proposed = (centres - sides * 0.5).op("Concat", centres + sides * 0.5, axis=1).op("Clip", 0.0, 1.0)

    start, end = proposed.split(2, axis=1)
    shared = (end.op("Unsqueeze", [1]).op("Min", end) - start.op("Unsqueeze", [1]).op("Max", start)).op("Relu")
    shared = shared.op("ReduceProd", [2], keepdims=0)
    union = (_areas(proposed).op("Unsqueeze", [1]) + _areas(proposed) - shared).op("Max", 1e-12)
    agreeing = (shared / union).op("Greater", locating.AGREEING).floats()
    agreeing = agreeing.op("Max", agreeing.op("EyeLike")) * heat.op("Transpose")
    shares = (agreeing * heat.op("Transpose")).op("LpNormalization", p=1)
    corners = shares @ proposed
    covered = (_areas(corners) * cells.op("ReduceProd")).op("Max", locating.MIN_CELLS_IN_BOX)
    objectness = (heat.op("Squeeze", [1]) * agreeing.op("ReduceSum", [1], keepdims=0) / covered).op("Sqrt")
    batched = corners.op("Unsqueeze", [0]), objectness.op("Unsqueeze", [0, 1])
    kept = graph.op("NonMaxSuppression", *batched, [locating.MAX_OBJECTS], [locating.SUPPRESSED]).op(
        "Gather", 2, axis=1
    )
    return corners[kept], objectness[kept], (shares @ votes)[kept]


def _as_kernel(locator: locating.Locator) -> np.ndarray:
    """A linear map of `rows_of` is a 3 × 3 convolution."""
    own, beside = np.split(locator.weights[:-1], [locating.DIM])
    kernel = np.zeros((9, *own.shape), np.float32)
    kernel[4], kernel[1::2] = own, locating.PROJECTION @ beside.reshape(4, locating.NEIGHBOUR_DIM, -1)
    return kernel.T.reshape(-1, locating.DIM, 3, 3)


def _areas(corners: Value) -> Value:
    start, end = corners.split(2, axis=1)
    return (end - start).op("ReduceProd", [1], keepdims=0)


def _top(values: Value, count: Value) -> Value:
    """The indexes of the largest."""
    values.graph.op("TopK", values, count, outputs=2)
    return Value(values.graph, values.graph.nodes[-1].output[1])
