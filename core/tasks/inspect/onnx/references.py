"""The comparison with the nearest good parts, in ONNX."""

import numpy as np

from ....onnx_graph import Typed, Value
from .. import references as ours
from ..cut import BLACK
from ..views import EXTRA, FEWER, LOCAL_COLOUR, LOST_COLOUR, MISSING, MORE, NEW_COLOUR, OVERALL_COLOUR, SIZE, View
from .arrays import above, column, joined, reduced, sampled
from .cut import Cut


def compare(references: ours.References, cut: Cut) -> tuple[dict[View, Value], Value, Value]:
    """The heats, the likeness and the residuals."""
    graph, theirs, count = cut.shape.graph, references.summaries, min(ours.NEAREST, len(references.bursts))
    light = (cut.light - theirs.light).op("Clip", -ours.LIGHT, ours.LIGHT)
    shifts = cut.colour - theirs.colour - light * [[[0.0]], [[1.0]]]
    shifts = shifts - shifts.op("ReduceMean", [-1]).op("Clip", -ours.BRIGHTNESS, ours.BRIGHTNESS)
    colours = reduced("Min", reduced("L2", shifts, -1), 0)
    sizes = reduced("Max", (cut.sizes - theirs.sizes).op("Abs"), -1)
    distances = (colours + sizes) * ours.COLOUR_WEIGHT - cut.layout @ theirs.layout.T
    is_repeat = reduced("Max", above(column(distances), distances) * references.same_burst.astype(float), 1)
    distances = distances + is_repeat * ours.REPEAT_PENALTY
    nearest = Value(graph, distances.op("TopK", [count], largest=0, outputs=2).name + "'")

    patches = graph.op("Gather", references.patches.view(Typed), nearest).floats().op("LpNormalization")
    places, maps = (graph.op("Gather", each, nearest) for each in (references.places, references.maps))
    each_part = (_against(cut, patches[at], places[at], maps[at]) for at in range(count))
    extra, missing, new, lost, cosines, matches = (joined(list(some)) for some in zip(*each_part, strict=True))

    odds = ((cut.patches @ references.kinds.T) * ours.KIND_SHARPNESS).op("Softmax")
    memberships = odds * column(cut.shares) + 1e-12
    surplus = reduced("Sum", memberships, 0).op("Sqrt") - graph.op("Gather", references.amounts, nearest)
    more = memberships / reduced("Max", memberships, 0) * reduced("Min", surplus, 0).op("Relu")
    heats = {
        EXTRA: reduced("Min", extra, 0),
        MISSING: reduced("Min", missing, 0),
        NEW_COLOUR: reduced("Min", new, 0),
        LOCAL_COLOUR: reduced("Min", new.op("Min", lost), 0),
        LOST_COLOUR: reduced("Min", lost, 0),
        OVERALL_COLOUR: cut.whole * reduced("Min", colours[nearest]),
        SIZE: cut.whole * reduced("Min", sizes[nearest]),
        FEWER: cut.whole * reduced("Max", reduced("Min", surplus * -1.0, 0)).op("Relu"),
        MORE: reduced("Max", more, 1),
    }
    return heats, reduced("Max", cosines, 0), (cut.patches - reduced("Mean", matches, 0)) * column(cut.weights)


def _against(cut: Cut, patches: Value, places: Value, maps: Value) -> tuple[Value, ...]:
    def marks_at(shares: Value) -> list[Value]:
        found = sampled(maps, shares.op("Unsqueeze", [0]))[0].op("Transpose")
        return [found[3], found[4], found[5]]

    cosines, cells = cut.patches @ patches.op("Transpose"), cut.shape[[1, 0]].floats()
    targets, best = places[cosines.op("ArgMax", axis=1, keepdims=0)], reduced("Max", cosines, 1)
    trust = cut.solid * marks_at(targets)[1] * best.op("Relu").op("Pow", 4.0)
    aligned = _aligned(cut.centres, targets, trust + 1e-6, cells)
    weights, solid, inside = marks_at(aligned)
    seen = inside * cut.inside

    squares = reduced("SumSquare", (aligned.op("Unsqueeze", [1]) - places) * cells, 2)
    near = cosines - (squares - ours.REACH**2).op("Relu") * ours.REACH_PENALTY
    extra = (1.0 - reduced("Max", near, 1)).op("Clip", 0.0, 1.0) * cut.weights
    missing = (1.0 - reduced("Max", near, 0)).op("Clip", 0.0, 1.0)[squares.op("ArgMin", axis=1, keepdims=0)] * weights

    offsets, middle = cells.op("Reciprocal") * ours.OFFSETS, ours.NO_OFFSET
    own, theirs = (
        sampled(cut.colours, cut.centres + offsets),
        sampled(maps.op("Slice", [0], [3], [2]), aligned + offsets),
    )
    shares = cut.solid * seen + 1e-6
    gain = (shares @ (theirs[middle] + 1.0)) / (shares @ (own[middle] + 1.0))
    own, theirs, either = (own * gain + BLACK).op("Log"), (theirs + BLACK).op("Log"), cut.solid.op("Max", solid)
    new, lost = (_least(shifts) * either * seen for shifts in (own[middle] - theirs, theirs[middle] - own))
    matches = patches[near.op("ArgMax", axis=1, keepdims=0)]
    return extra * seen, missing * seen * cut.seam, new, lost, best, matches


def _least(shifts: Value) -> Value:
    return reduced("Min", reduced("L2", shifts - shifts.op("ReduceMean", [-1]) * ours.SHADING, -1), 0)


def _aligned(places: Value, targets: Value, trust: Value, cells: Value) -> Value:
    rows, weights, moved = (places - 0.5).op("Pad", [0, 0, 0, 1], 1.0), trust, places
    for _ in range(ours.ALIGNING_STEPS):
        weighted = rows.op("Transpose") * (weights / reduced("Sum", weights))
        moved = places + rows @ (
            _inverse(weighted @ rows + ours.STIFFNESS * np.eye(3)) @ (weighted @ (targets - places))
        )
        weights = trust / (reduced("SumSquare", (moved - targets) * cells, 1) + 1.0).op("Pow", 2.0)
    return moved


def _inverse(matrix: Value) -> Value:
    """Of a symmetric 3 × 3 matrix, by its cofactors, since ONNX has no solver."""

    def rolled(down: int, across: int) -> Value:
        return matrix[np.roll(range(3), -down)].op("Gather", np.roll(range(3), -across), axis=1)

    return (rolled(1, 1) * rolled(2, 2) - rolled(1, 2) * rolled(2, 1)) / matrix.op("Det")
