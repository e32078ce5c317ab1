"""A detector in ONNX. It follows `Detector.crop` and `Detector.judge`."""

from collections.abc import Sequence

from onnx import TensorProto

from ...backbones.onnx_crops import for_patches, shrunk
from ...onnx_graph import Value
from ..onnx import Exported, Network, Networks
from . import detector as judging
from .crops import MARGIN
from .details import POWER, Details
from .detector import Detector
from .onnx_search import candidates, top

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
    planes, sides = shrunk(image)
    corners, objectness, votes = candidates(planes, sides, detector, patches)
    worthy = objectness.op("Greater", judging.MIN_OBJECTNESS * detector.threshold)
    # The networks cannot take an empty batch, so the best goes on even if it is unworthy.
    order = top(objectness, worthy)
    corners, objectness, votes, worthy = (each[order] for each in (corners, objectness, votes, worthy))

    start, end = corners.split(2, axis=1)
    margin, size = (end - start) * ((MARGIN - 1) / 2), sides[[1, 0, 1, 0]]
    places = ((start - margin).op("Concat", end + margin, axis=1).op("Clip", 0.0, 1.0) * size).op("Round")
    logits = votes * judging.VOTE_SHARPNESS
    likely = objectness.op("GreaterOrEqual", judging.SHARP_OBJECTNESS * detector.threshold)
    if detector.crop_classifier:
        batch = (objectness * 0.0).integers()
        views = [
            run(planes.op("RoiAlign", places, batch, output_height=side, output_width=side)) for side, run in networks
        ]
        named = detector.crop_classifier.in_onnx(views).op("Max", judging.MIN_PROBABILITY)
        logits = logits * (1 - judging.CROP_SHARE) + named.op("Slice", [0], [-1], [1]).op("Log") * judging.CROP_SHARE
        objectness *= 1.0 - named.op("Gather", -1, axis=1) * 0.5
    if details := detector.details:
        doubtful = logits.op("Softmax").op("ReduceMax", [1], keepdims=0).op("LessOrEqual", judging.SETTLED)
        sharp = image.graph.loop(
            places.op("Shape")[0], lambda at: _votes(details, patches(_cut(planes, places[at], detector.sharp_patches)))
        )
        logits += sharp * doubtful.op("And", likely).floats().op("Unsqueeze", [1]) * judging.DETAIL_WEIGHT
    shares = logits.op("Softmax")
    odds = (objectness / detector.threshold).op("Pow", 2.0) * shares.op("ReduceMax", [1], keepdims=0)
    scores = odds / (odds + 1.0)

    shown = worthy.op("And", scores.op("GreaterOrEqual", float(detector.strictness)))
    order = top(scores * shown.floats(), shown, 0)
    start, end = (corners * image.op("Shape").floats()[[1, 0, 1, 0]]).split(2, axis=1)
    return [
        start.op("Concat", end - start, axis=1)[order],
        scores[order],
        shares.op("ArgMax", axis=1, keepdims=0)[order],
    ]


def _cut(planes: Value, place: Value, patches: int) -> Value:
    """`place` is in pixels. The crop has at least one."""
    start = place[[1, 0]].op("Min", planes.op("Shape", start=2).floats() - 1.0)
    end = place[[3, 2]].op("Max", start + 1.0)
    return for_patches(planes.op("Slice", start.integers(), end.integers(), [2, 3]), end - start, patches)


def _votes(details: Details, grid: Value) -> Value:
    points = ((grid.op("Flatten", axis=2) - details.mean) @ details.whitening).op("LpNormalization")
    matches = (points @ details.centres.T).op("ReduceMax", [0], keepdims=0).op("Pow", float(POWER))
    return ((matches - details.usual) * details.emphasis).unit() @ details.weights
