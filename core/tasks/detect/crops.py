"""The crops from which a box is named."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...arrays import Features, Picture, Views
from ...backbones.embedding import Extractor
from ...boxes import Box, Corners, as_corners, corners_of
from ...project.contents import Scene
from .augmentations import FULL_SCENES, LATER_COPIES, PLAIN_COPIES, cells_of, cut

MARGIN, JITTER = 1.1, 0.07
COPIES = (*((copy, 1.0) for copy in PLAIN_COPIES), *zip(PLAIN_COPIES[:2] + PLAIN_COPIES[5:], (3, 3, 2.2), strict=True))
"""How each is turned, and how many times it is shrunk. The shrunk ones are as blurred as a distant object."""
BACKGROUND_CROPS, BACKGROUND_COPIES = 4, (1, 7)
"""Of each picture."""

SHARP_A_CLASS, SHARP_IN_ALL, MIN_SHARP_A_CLASS = 45, 900, 4
SHARP_SIDES, SHARPENING = (7, 11, 16), 2.5
"""A sharp crop's side in patches is the first of these that is so many times the object's on the usual grid."""

SharpExample = tuple[int, Box[int | None], int]
"""A shot, a box and a copy."""


def crop_copies(rank: int) -> range:
    """Indexes into `COPIES`."""
    return range(len(COPIES) if rank < FULL_SCENES else LATER_COPIES)


def crop_of(picture: Picture, corners: Features | Sequence[float], copy: int = 0) -> Picture:
    """One box, with a margin. In a copy it is also a little off, as a detected box is."""
    start, end = np.reshape(corners, (2, 2))
    centre, sides = (start + end) / 2, (end - start) * MARGIN
    if copy:
        shift, growth = np.random.RandomState([copy, int(centre.sum() * 1e4)]).uniform(-JITTER, JITTER, (2, 2))
        centre, sides = centre + shift * sides, sides * np.exp(1.5 * growth)
    edges, (way, shrinking) = np.append(centre - sides / 2, centre + sides / 2), COPIES[copy]
    crop = way.turned(cut(picture, edges * (picture.shape[1::-1] * 2)))
    if shrinking == 1:
        return crop
    height, width = (max(round(side / shrinking), 1) for side in crop.shape[:2])
    return np.asarray(Image.fromarray(np.ascontiguousarray(crop)).resize((width, height), Image.Resampling.BICUBIC))


def crop_features(extractor: Extractor, picture: Picture, corners: Features | Sequence[float], copy: int = 0) -> Views:
    return extractor.embed(crop_of(picture, corners, copy), range(1)).views


def background_places(scene: Scene) -> list[Corners]:
    """Boxes at random, about as large as the picture's first. Any that lands on an object is dropped at the fit."""
    first = corners_of(scene.boxes[:1]).reshape(-1, 2)
    chance = np.random.RandomState(sum(scene.shot.thumbnail[-64:]))
    sides = (np.ptp(first, axis=0) if len(first) else 0.25) * chance.uniform(0.5, 1, (BACKGROUND_CROPS, 1))
    starts = chance.rand(BACKGROUND_CROPS, 2) * (1 - sides)
    return [as_corners(place) for place in np.hstack([starts, starts + sides]).round(4)]


def sharp_patches(scenes: Sequence[Scene]) -> int:
    """It goes by the first picture that has an object, so that further pictures do not change it."""
    objects = next(filter(None, ([box for box in scene.boxes if box.label] for scene in scenes)), [])
    cells = np.median(cells_of(objects)) if objects else 0
    return next((side for side in SHARP_SIDES if side >= SHARPENING * cells), SHARP_SIDES[-1]) ** 2


def sharp_examples(scenes: Sequence[Scene]) -> list[SharpExample]:
    """A class takes its newest boxes, which hold the user's corrections. A single class has no use for any."""
    by_class = defaultdict[int, list[tuple[int, Box[int | None]]]](list)
    for scene in scenes:
        for box in scene.boxes:
            if box.label:
                by_class[box.label].append((scene.shot.id, box))
    examples = []
    for boxes in by_class.values() if len(by_class) > 1 else ():
        count = min(max(SHARP_IN_ALL // len(by_class), MIN_SHARP_A_CLASS), SHARP_A_CLASS)
        newest = [(int(sum(box.corners) * 1e4) + shot, (shot, box)) for shot, box in boxes[::-1][:count]]
        # Each box starts at a copy of its own, so that many boxes with one copy each still have all the kinds.
        examples += [(*each, (at + turn) % len(COPIES)) for turn in range(len(COPIES)) for at, each in newest][:count]
    return examples
