"""What lies on the bench and is not the part, judged on the coarse grid."""

import numpy as np

from ...arrays import Features, Picture
from ...backbones.grids import neighbourhoods
from ...pictures.rotated_box import RotatedBox
from .cut import centres_of, sampled
from .part import SURELY_PART, Cells, border_of, grown, ramp

BENCH_CAPACITY = 2_000
SPOTS, SAMPLES = 4, 4
"""Along a cell's side, and along that of a spot, whose mean is free of noise."""
CONTRAST = 10.0, 25.0
"""Of 255, between a spot and those around it. A thing has edges, and a change of light has none."""


def contrast_in(picture: Picture, shape: tuple[int, ...]) -> Features:
    """From 0 to 1: that of each cell, and that of its spots at the picture's very edge. Returns (2, rows, columns)."""
    rows, columns = shape[:2]
    pixels = sampled(picture, centres_of((rows * SPOTS * SAMPLES, columns * SPOTS * SAMPLES)))
    spots = pixels.reshape(rows * SPOTS, SAMPLES, columns * SPOTS, SAMPLES, 3).mean(axis=(1, 3))
    contrast = ramp(np.ptp(neighbourhoods(spots), axis=0).max(axis=2), CONTRAST)
    both = np.stack([contrast, contrast * border_of(contrast.shape)])
    return both.reshape(2, rows, SPOTS, columns, SPOTS).max(axis=(2, 4))


def beside(mask: Features, pose: RotatedBox, size: tuple[int, int]) -> Cells:
    """The cells that the fine grid does not examine: they miss the cut, or neither are the part nor touch it."""
    offsets = centres_of(mask.shape) * size - [pose.x, pose.y]
    sides = np.array([pose.width, pose.height])
    outside = np.abs(offsets @ (pose.matrix[:, :2] / sides)) > (sides + size[0] / mask.shape[1]) / 2
    return outside.any(axis=2) | (np.max(neighbourhoods(mask), axis=0) < SURELY_PART[0])


def without_neighbours(heat: Features, edge_contrast: Features) -> Features:
    """Less whatever reaches in over the picture's edge, as a hand or the next part on a belt does."""
    hot = heat > 1
    return heat * ~np.any(neighbourhoods(grown((edge_contrast > 0.5) & hot, hot)), axis=0)
