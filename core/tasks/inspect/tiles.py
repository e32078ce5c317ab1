"""A large still picture's part at its stored resolution, in tiles, for faults too small for the fine grid."""

import math
from collections.abc import Sequence

import numpy as np

from ...arrays import Features, Picture
from ...backbones.grids import PATCH_SIDE, PatchExtractor
from ...heads.geometry import unit
from ...pictures.rotated_box import RotatedBox
from ...pictures.stills import MAX_SHOT_SIDE
from .bank import BRIEF, MemoryBank
from .cut import FINE_PATCHES, Cut, centres_of, pooled, sampled

SMALL_SIDE = 640
"""A picture with no longer side is not tiled."""
SHARE = 0.85
"""Of the cut's sides, which have a margin."""
TILE_CELLS = 24
"""Along a tile's side, at most."""
MIN_PATCHES, MAX_PATCHES = 16, 10 * FINE_PATCHES
"""Of one tile, and of all together."""
TILE_CAPACITY = 16_000


def is_large(size: Sequence[int]) -> bool:
    return max(size) > SMALL_SIDE


def tiled_box(pose: RotatedBox) -> RotatedBox:
    return pose._replace(width=SHARE * pose.width, height=SHARE * pose.height)


def tiles_of(patches: PatchExtractor, picture: Picture, pose: RotatedBox) -> Features:
    """The tiles' grids as one, projected to fewer dimensions: (rows, columns, dim)."""
    box = tiled_box(pose)
    sides = np.array([box.width, box.height])
    cell = max(PATCH_SIDE * max(picture.shape[:2]) / MAX_SHOT_SIDE, math.sqrt(sides.prod() / MAX_PATCHES))
    counts = np.ceil(sides / cell / TILE_CELLS).astype(int)
    width, height = (sides / counts).tolist()
    wanted = max(width * height / cell**2, MIN_PATCHES)
    grids = [
        np.hstack([patches.grid(picture, wanted, RotatedBox(x, y, width, height, box.angle)) for x, y in row])
        for row in box.place(centres_of(tuple(counts[::-1]))).tolist()
    ]
    return unit(pooled(np.vstack(grids)) @ BRIEF)


def tile_weights(cut: Cut, shape: tuple[int, ...]) -> Features:
    return sampled(cut.weights, (centres_of(shape) - 0.5) * SHARE + 0.5)


def tile_bank(parts: Sequence[tuple[int, Features]]) -> MemoryBank:
    """Half of each part's share is spread evenly over it, and half goes to the patches that are least like those."""
    share = TILE_CAPACITY // (2 * len(parts))
    even = MemoryBank.of([(burst, some[:: len(some) // share + 1]) for burst, some in parts], TILE_CAPACITY)
    rare = [
        (burst, some[np.argsort(-even.heat(some, np.ones(len(some), np.float32)))[:share]]) for burst, some in parts
    ]
    return even.joined(MemoryBank.of(rare, TILE_CAPACITY))
