"""The turned, mirrored and scaled copies of a taught picture, and what is made of each."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...arrays import Features, Picture, Views
from ...backbones.embedding import Extractor
from ...backbones.grids import packed
from ...boxes import Corners, as_corners, corners_of
from ...project.contents import Scene
from ..interface import Arrays, Step

PATCHES, MOVING_PATCHES = 580, 400
"""A CPU takes the smaller grid while the scene moves, to keep up."""

AUGMENTATIONS = ((0, False, 1.0), (0, True, 0.7), (1, False, 0.85), (2, True, 1.25), (3, True, 0.55), (2, False, 1.0))
"""Quarter turns, whether it is mirrored first, and its scale."""

FULL_SCENES, LATER_AUGMENTATIONS = 32, 2
"""Pictures after the first so many get fewer copies. By then the pictures themselves vary enough."""

MARGIN, JITTER = 1.1, 0.07
BACKGROUND_CROPS = 4
"""Of each picture."""


def augmentations_of(rank: int) -> range:
    return range(len(AUGMENTATIONS) if rank < FULL_SCENES else LATER_AUGMENTATIONS)


def grid_key(extractor: Extractor, copy: int) -> str:
    assert extractor.patches
    return f"{extractor.patches.key} detect-v1 copy {copy}"


def crop_key(extractor: Extractor, corners: Corners, copy: int) -> str:
    return f"{extractor.key} detect-v1 box {corners} copy {copy}"


def steps_for(scene: Scene, rank: int, extractor: Extractor) -> list[Step]:
    steps = []
    for copy in augmentations_of(rank):
        places = [box.corners for box in scene.boxes] + (background_places(scene) if copy == 1 else [])
        crops = {crop_key(extractor, place, copy): partial(_crop_of_copy, extractor, place, copy) for place in places}
        steps.append({grid_key(extractor, copy): partial(_grid_of_copy, extractor, copy), **crops})
    return steps


def background_places(scene: Scene) -> list[Corners]:
    """Boxes at random, about as large as the picture's first. Any that lands on an object is dropped at the fit."""
    first = corners_of(scene.boxes[:1]).reshape(-1, 2)
    chance = np.random.RandomState(sum(scene.shot.thumbnail[-64:]))
    sides = (np.ptp(first, axis=0) if len(first) else 0.25) * chance.uniform(0.5, 1, (BACKGROUND_CROPS, 1))
    starts = chance.rand(BACKGROUND_CROPS, 2) * (1 - sides)
    return [as_corners(place) for place in np.hstack([starts, starts + sides]).round(4)]


def turned_corners(corners: Features, copy: int) -> Features:
    """Where boxes of the picture lie in that copy. corners: (boxes, 4)."""
    turns, mirrored, _ = AUGMENTATIONS[copy]
    if mirrored:
        corners = corners[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [1, 0, 1, 0]
    for _ in range(turns):
        corners = corners[:, [1, 2, 3, 0]] * [1, -1, 1, -1] + [0, 1, 0, 1]
    return corners


def crop_features(extractor: Extractor, picture: Picture, corners: Features | Sequence[float], copy: int = 0) -> Views:
    """Of one box, with a margin. In a copy it is also a little off, as a detected box is."""
    start, end = np.reshape(corners, (2, 2))
    centre, sides = (start + end) / 2, (end - start) * MARGIN
    if copy:
        shift, growth = np.random.RandomState([copy, int(centre.sum() * 1e4)]).uniform(-JITTER, JITTER, (2, 2))
        centre, sides = centre + shift * sides, sides * np.exp(1.5 * growth)
    size = np.array(picture.shape[1::-1])
    left, top = ((centre - sides / 2) * size).round().clip(0, size - 1).astype(int)
    right, bottom = ((centre + sides / 2) * size).round().clip([left + 1, top + 1], size).astype(int)
    return extractor.embed(_turned(picture[top:bottom, left:right], copy), range(1)).views


def _turned(picture: Picture, copy: int) -> Picture:
    turns, mirrored, _ = AUGMENTATIONS[copy]
    return np.rot90(picture[:, ::-1] if mirrored else picture, turns)


def _grid_of_copy(extractor: Extractor, copy: int, picture: Picture) -> Arrays:
    assert extractor.patches
    return (packed(extractor.patches.grid(_turned(picture, copy), PATCHES * AUGMENTATIONS[copy][2] ** 2)),)


def _crop_of_copy(extractor: Extractor, corners: Corners, copy: int, picture: Picture) -> Arrays:
    return crop_features(extractor, picture, corners, copy)
