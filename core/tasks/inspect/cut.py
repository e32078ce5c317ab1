"""A part, cut out of its picture and laid on the fine grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...arrays import Features, Picture
from ...backbones.grids import PATCH_SIDE, cell_centres, neighbourhoods
from ...heads.geometry import unit
from ...pictures.opencv import cv2
from ...pictures.rotated_box import RotatedBox
from .part import EDGE, FINE_PART, PartFinder, margins_of, moments, ramp, weights_in

FINE_PATCHES = 480
POOLING = 0.25
"""The share of its neighbourhood in a patch."""
BLACK = 20.0
"""Added to a colour before its logarithm is taken, since dark pixels are mostly noise."""
LAYOUT_SIDE, LAYOUT_SPREAD = 4, 0.12


def sampled(image: NDArray, shares: Features) -> Features:
    """The image at (rows, columns, 2) shares of its width and height. Beyond its edge, the edge is repeated."""
    places = (shares * image.shape[1::-1] - 0.5).astype(np.float32)
    found = cv2.remap(image, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found, np.float32)


def centres_of(shape: tuple[int, ...]) -> Features:
    """(rows, columns, 2)."""
    return cell_centres(*shape[:2]).reshape(*shape[:2], 2)


def pooled(grid: Features) -> Features:
    return unit((1 - POOLING) * grid + POOLING / 9 * sum(neighbourhoods(grid)))


def colours_in(picture: Picture, pose: RotatedBox, shape: tuple[int, ...]) -> Features:
    """The mean colour of a cell's worth of pixels, at every half of a cell: (2 × rows, 2 × columns, 3)."""
    rows, columns = shape[:2]
    pixels = sampled(picture, pose.place(centres_of((rows * PATCH_SIDE, columns * PATCH_SIDE))) / picture.shape[1::-1])
    step = PATCH_SIDE // 2
    return np.asarray(cv2.blur(pixels, (PATCH_SIDE + 1,) * 2), np.float32)[step // 2 :: step, step // 2 :: step].copy()


@dataclass(frozen=True, eq=False)
class Cut:
    pose: RotatedBox
    size: tuple[int, int]
    """The picture's."""
    grid: Features
    """(rows, columns, dim), pooled."""
    weights: Features
    """How much each cell counts: (rows, columns)."""
    solid: Features
    """How surely it shows the part itself."""
    inside: Features
    """Whether it lies in the picture."""
    seam: Features
    """Below 1 where the picture's edge cuts the part off."""
    colours: Features
    light: Features
    """The logarithm of the bench's colour."""
    sizes: Features
    """Logarithms of the part's length, breadth and the root of its area, relative to the picture."""

    @staticmethod
    def of(
        finder: PartFinder, mask: Features, pose: RotatedBox, size: tuple[int, int], grid: Features, colours: Features
    ) -> "Cut":
        """`mask` is the coarse one that gave the pose."""
        margins = margins_of(pose, size, grid.shape)
        inside, seam = ramp(margins, EDGE), finder.seam_weights(mask, margins)
        weights = weights_in(mask, pose, size, grid.shape) * inside
        of_part = ramp(finder.mask(grid), FINE_PART)
        solid, bench = weights * of_part + 1e-6, inside * (1 - weights) * (1 - of_part)
        # With no bench in view, nothing is known of the light.
        light = (np.tensordot(bench, sampled(colours, centres_of(grid.shape)), 2) + 128) / (bench.sum() + 1)
        sides = np.array([pose.width, pose.height]) / np.sqrt(np.prod(size))
        _, spread = moments(cell_centres(*grid.shape[:2]) * sides, solid.ravel(), sides[0] / grid.shape[1])
        sizes = np.log([*np.linalg.eigvalsh(spread), solid.mean() * sides.prod()], dtype=np.float32) / 2
        weights = finder.focused(weights, grid) * seam
        return Cut(pose, size, pooled(grid), weights, solid, inside, seam, colours, np.log(light + BLACK), sizes)

    @property
    def whole(self) -> Features:
        """The shape of the heat of a view that cannot say where."""
        return self.solid / self.solid.max()

    @property
    def patches(self) -> Features:
        """Those with a weight: (patches, dim)."""
        return self.grid[self.weights > 0]

    @cached_property
    def cell_colours(self) -> Features:
        return sampled(self.colours, centres_of(self.grid.shape))

    @cached_property
    def colour(self) -> Features:
        """The logarithm of the part's mean colour."""
        return np.log(np.tensordot(self.solid, self.cell_colours, 2) / self.solid.sum() + BLACK)

    @cached_property
    def layout(self) -> Features:
        """What lies roughly where, as one unit vector."""
        offsets = cell_centres(*self.weights.shape) - cell_centres(LAYOUT_SIDE, LAYOUT_SIDE)[:, None]
        near = np.exp(np.square(offsets).sum(axis=2) / (-2 * LAYOUT_SPREAD**2)) * (self.weights.ravel() + 1e-3)
        return unit(near @ self.grid.reshape(self.weights.size, -1)).ravel() / LAYOUT_SIDE
