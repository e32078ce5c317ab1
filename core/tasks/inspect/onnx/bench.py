"""What lies on the bench and is not the part, in ONNX."""

from ....onnx_graph import Value
from ..bench import CONTRAST, SAMPLES, SPOTS
from ..part import SURELY_PART
from .arrays import Box, Image, above, centres_of, highest_around, ramp, reduced, shape_of
from .part import border_of, grown


def contrast_in(image: Image, shape: Value) -> list[Value]:
    pixels = image.pixels(centres_of(shape * (SPOTS * SAMPLES)))
    spots = pixels.op("AveragePool", kernel_shape=[SAMPLES] * 2, strides=[SAMPLES] * 2)
    highest, lowest = ((spots * sign).op("MaxPool", kernel_shape=[3, 3], pads=[1] * 4) * sign for sign in (1.0, -1.0))
    contrast = ramp(reduced("Max", (highest - lowest)[0], 0), CONTRAST)
    return [
        each.op("Unsqueeze", [0, 1]).op("MaxPool", kernel_shape=[SPOTS] * 2, strides=[SPOTS] * 2)[0][0]
        for each in (contrast, contrast * border_of(contrast))
    ]


def beside(mask: Value, pose: Box, size: Value) -> Value:
    shape = shape_of(mask)
    offsets = ((centres_of(shape) * size - pose.centre) @ pose.turn).op("Abs")
    outside = reduced("Max", above(offsets, (pose.sides + size[0] / shape[1].floats()) * 0.5), 2)
    return outside.op("Max", 1.0 - above(highest_around(mask), SURELY_PART[0]))


def without_neighbours(heat: Value, edge_contrast: Value) -> Value:
    hot = above(heat, 1.0)
    return heat * (1.0 - highest_around(grown(above(edge_contrast, 0.5) * hot, hot)))
