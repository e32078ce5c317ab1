"""A patch grid of any size. Attention costs the square of the patches, so a large grid is joined from tiles."""

import math

import numpy as np
from PIL import Image

from ...arrays import Features, Picture
from ...backbones.grids import MIN_CELLS, PATCH_SIDE, PatchExtractor, grid_shape

MAX_UNTILED_PATCHES, MAX_TILE_PATCHES = 920, 600
OVERLAP = 2
"""In cells: how much longer a tile is than its share of the picture."""


def tiles_a_side(patches: float) -> int:
    return 1 if patches <= MAX_UNTILED_PATCHES else math.ceil(math.sqrt(patches / MAX_TILE_PATCHES))


def tiled_grid(network: PatchExtractor, picture: Picture, patches: float) -> Features:
    """The tiles are joined before anything is looked for, so an object on a seam is still one object."""
    if (count := tiles_a_side(patches)) == 1:
        return network.grid(picture, patches)
    rows, columns = grid_shape(picture.shape[1], picture.shape[0], patches)
    image = Image.fromarray(np.ascontiguousarray(picture))
    pixels = np.asarray(image.resize((columns * PATCH_SIDE, rows * PATCH_SIDE), Image.Resampling.BICUBIC))
    (high, tops, down, row), (wide, lefts, across, column) = _layout(rows, count), _layout(columns, count)
    tiles = [[network.grid(pixels[_span(top, high), _span(left, wide)], high * wide) for left in lefts] for top in tops]
    return np.array(tiles)[down[:, None], across, row[:, None], column]


def _layout(cells: int, count: int) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """Along one axis: a tile's length, where each starts, and each cell's tile and its place in that tile."""
    length = min(max(-(-cells // count) + OVERLAP, MIN_CELLS), cells)
    starts, owners = np.arange(count) * (cells - length) // (count - 1), np.arange(cells) * count // cells
    return length, starts, owners, np.arange(cells) - starts[owners]


def _span(start: int, cells: int) -> slice:
    return slice(start * PATCH_SIDE, (start + cells) * PATCH_SIDE)
