"""Every view of one picture, and the verdict, in ONNX."""

import numpy as np
from onnx import TensorProto

from ....backbones.onnx_crops import shrunk
from ....onnx_graph import Value
from ...onnx import Exported, Networks
from ..findings import LESSER_CLAIM
from ..inspector import MIN_AREA, Inspector
from ..part import COARSE_PATCHES, SURELY_PART
from ..verdicts import VERDICTS
from ..views import DETAIL, FOREIGN, SURFACE, UNLIKE, WHOLE_PART, WORDS, View
from .arrays import Image, above, centres_of, distances, flat, joined, ramp, reduced, sampled_map, shape_of
from .bench import beside, contrast_in, without_neighbours
from .cut import cut_of
from .part import mask_of, pose_of, without_intruders
from .references import compare
from .tiles import tile_heat

OUTPUTS = {
    "present": (TensorProto.BOOL, []),
    "anomaly": (TensorProto.FLOAT, []),
    "heat": (TensorProto.FLOAT, ["height", "width"]),
    "reasons": (TensorProto.BOOL, [len(WORDS)]),
}


def exported(inspector: Inspector, networks: Networks) -> Exported | None:
    if not (inspector.knowledge and networks.patches):
        return None
    planes, sides = shrunk(networks.image)
    values = _examined(inspector, Image(planes, sides[[1, 0]], networks.patches), shape_of(networks.image))
    classes = {name: number for number, name in VERDICTS.items()}
    return Exported(OUTPUTS, values, classes, {"threshold": 1.0, "reasons": list(WORDS)})


def _examined(inspector: Inspector, image: Image, given: Value) -> list[Value]:
    """`given` is the shape of the input, which the heat is to have."""
    assert inspector.knowledge
    finder, standard, lessons, _ = inspector.knowledge
    coarse = image.grid(COARSE_PATCHES)
    mask = without_intruders(mask_of(finder, coarse))
    found = reduced("Mean", ramp(mask, SURELY_PART)).op("GreaterOrEqual", MIN_AREA * finder.area)
    pose = pose_of(mask, image.size, finder.min_elongation)
    cut = cut_of(finder, mask, pose, image)

    fine, likeness, residuals = compare(standard.references, cut)
    fine[SURFACE] = distances(cut.patches, standard.bank.patches).op("Min", (1.0 - likeness).op("Relu")) * cut.weights
    fine[UNLIKE] = cut.whole * (cut.shares @ (1.0 - likeness))
    fine |= {view: (residuals @ direction).op("Relu") for view, direction in lessons}
    heats = {view: heat.op("Reshape", cut.shape) for view, heat in fine.items()}
    tiled = standard.tiles and tile_heat(standard.tiles, cut, pose, image)
    heats |= {DETAIL: tiled[0]} if tiled else {}
    heats = {view: heat * found.floats() / inspector.threshold(view) for view, heat in heats.items()}

    contrast, edge_contrast = contrast_in(image, shape_of(mask))
    bench = distances(coarse, standard.bench.patches) * contrast / inspector.threshold(FOREIGN)
    heats[FOREIGN] = found.op("Where", without_neighbours(bench * beside(mask, pose, image.size), edge_contrast), bench)
    scores = {view: _score(view, heat) for view, heat in heats.items()}
    present = found.op("Or", scores[FOREIGN].op("Greater", 1.0))

    shares = centres_of(given)
    on_cut = [heats[view] * above(scores[view], 1.0) if view in WHOLE_PART else heats[view] for view in fine]
    maps = [
        sampled_map(reduced("Max", joined(on_cut), 0), pose.shares_of(shares * image.size), "zeros"),
        sampled_map(heats[FOREIGN], shares) * above(scores[FOREIGN], 1.0),
        *([sampled_map(heats[DETAIL], tiled[1].shares_of(shares * image.size), "zeros")] if tiled else []),
    ]
    anomaly = reduced("Max", joined(list(scores.values()))) * present.floats()
    return [present, anomaly, reduced("Max", joined(maps), 0), _reasons(scores)]


def _score(view: View, heat: Value) -> Value:
    return reduced("Mean", flat(heat).op("TopK", [view.worst], outputs=2))


def _reasons(scores: dict[View, Value]) -> Value:
    anomalies = joined(list(scores.values()))
    claims = anomalies * above(anomalies, 1.0) * [float(view.telling) for view in scores]
    told = above(claims, reduced("Max", claims) * LESSER_CLAIM)
    return (told @ np.array([[view.reason == reason for reason in WORDS] for view in scores], float)).op("Greater", 0.0)
