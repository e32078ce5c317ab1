"""The part on the fine grid, in ONNX."""

from typing import NamedTuple

from ....backbones.grids import PATCH_SIDE, cell_centres
from ....onnx_graph import Value
from .. import part
from ..cut import BLACK, FINE_PATCHES, LAYOUT_SIDE, LAYOUT_SPREAD
from .arrays import (
    Box,
    Image,
    centres_of,
    flat,
    grid_of,
    highest_around,
    pooled,
    ramp,
    reduced,
    sampled,
    sampled_map,
    shape_of,
)
from .part import border_of, mask_of, moments, variances_of


class Cut(NamedTuple):
    """As the other `Cut`, with the cells in one row."""

    shape: Value
    centres: Value
    patches: Value
    weights: Value
    solid: Value
    inside: Value
    seam: Value
    colours: Value
    """At every half of a cell, as a grid."""
    cell_colours: Value
    light: Value
    sizes: Value

    @property
    def whole(self) -> Value:
        return self.solid / reduced("Max", self.solid)

    @property
    def shares(self) -> Value:
        return self.solid / reduced("Sum", self.solid)

    @property
    def colour(self) -> Value:
        return (self.shares @ self.cell_colours + BLACK).op("Log")

    @property
    def layout(self) -> Value:
        squares = reduced("SumSquare", self.centres - cell_centres(LAYOUT_SIDE, LAYOUT_SIDE)[:, None], 2)
        near = (squares / (-2 * LAYOUT_SPREAD**2)).op("Exp") * (self.weights + 1e-3)
        return flat((near @ self.patches).op("LpNormalization")) / float(LAYOUT_SIDE)


def cut_of(finder: part.PartFinder, mask: Value, pose: Box, image: Image) -> Cut:
    grid = image.grid(FINE_PATCHES, pose)
    centres = centres_of(shape := shape_of(grid))
    places = pose.place(centres) / image.size
    margins = flat(0.5 - reduced("Max", (places - 0.5).op("Abs"), 2))
    inside, border = ramp(margins, part.EDGE), border_of(mask)
    on_border = reduced("Sum", ramp(mask, part.SURELY_PART) * border) / reduced("Sum", border)
    seam = 1.0 - (1.0 - ramp(margins, part.SEAM)) * ramp(on_border - finder.border, part.CUT_OFF) * (
        1 - part.SEAM_WEIGHT
    )
    of_mask = ramp(sampled_map((mask + highest_around(mask)) * 0.5, places), part.GROWN)
    weights = flat(of_mask.op("Max", 1.0 - ramp(reduced("L2", centres - 0.5, 2), part.INNER))) * inside
    of_part = flat(ramp(mask_of(finder, grid), part.FINE_PART))
    solid, bench = weights * of_part + 1e-6, inside * (1.0 - weights) * (1.0 - of_part)

    cell_colours = flat(sampled(colours := _colours_in(image, pose, shape), centres), 3)
    light = ((bench @ cell_colours + 128.0) / (reduced("Sum", bench) + 1.0) + BLACK).op("Log")
    sides = pose.sides / reduced("Prod", image.size).op("Sqrt")
    _, spread = moments(flat(centres, 2) * sides, solid, sides[0] / shape[1].floats())
    area = flat(reduced("Mean", solid) * reduced("Prod", sides))
    sizes = variances_of(spread)[[1, 0]].op("Concat", area, axis=0).op("Log") * 0.5
    weights = weights * (of_part * (1 - part.BENCH_WEIGHT) + part.BENCH_WEIGHT) * seam
    patches = flat(pooled(grid), len(finder.direction))
    return Cut(shape, flat(centres, 2), patches, weights, solid, inside, seam, colours, cell_colours, light, sizes)


def _colours_in(image: Image, pose: Box, shape: Value) -> Value:
    pixels, step = image.pixels(pose.place(centres_of(shape * PATCH_SIDE)) / image.size), PATCH_SIDE // 2
    padded = pixels.op("Pad", [0, 0, *[step - step // 2] * 2, 0, 0, step, step], mode="reflect")
    return grid_of(padded.op("AveragePool", kernel_shape=[PATCH_SIDE + 1] * 2, strides=[step] * 2))
