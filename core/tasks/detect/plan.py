"""What is made of each taught picture, and the keys that it is stored by."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from functools import partial
from itertools import zip_longest

from ...arrays import Picture
from ...backbones.embedding import Extractor
from ...backbones.grids import packed
from ...boxes import Corners
from ...project.contents import Contents, Scene
from ..interface import Arrays, Step
from .augmentations import PLAIN_COPIES, Copy, copies_of
from .crops import (
    BACKGROUND_COPIES,
    background_places,
    crop_copies,
    crop_features,
    crop_of,
    sharp_examples,
    sharp_patches,
)
from .tiles import tiled_grid


def grid_key(extractor: Extractor, copy: Copy) -> str:
    assert extractor.patches
    name = PLAIN_COPIES.index(copy) if copy in PLAIN_COPIES else astuple(copy)[: 4 + (copy.repeats > 1)]
    return f"{extractor.patches.key} detect-v1 copy {name}"


def crop_key(extractor: Extractor, corners: Corners, copy: int) -> str:
    return f"{extractor.key} detect-v1 box {corners} copy {copy}"


def sharp_key(extractor: Extractor, corners: Corners, copy: int, patches: int) -> str:
    assert extractor.patches
    return f"{extractor.patches.key} detect-v1 box {corners} copy {copy} in {patches}"


def sums_key(extractor: Extractor) -> str:
    """Its version must rise with any change to the copies or to the regression."""
    assert extractor.patches
    return f"{extractor.patches.key} detect-v1 sums-v1"


def details_key(extractor: Extractor) -> str:
    assert extractor.patches
    return f"{extractor.patches.key} detect-v1 details-v1"


def plan(contents: Contents, extractor: Extractor) -> Mapping[int, Sequence[Step]]:
    steps = {scene.shot.id: _steps_for(scene, rank, extractor) for rank, scene in enumerate(contents.scenes)}
    patches, details = sharp_patches(contents.scenes), dict[tuple[int, int], dict]()
    for shot, box, copy in sharp_examples(contents.scenes):
        make = partial(_sharp, extractor, box.corners, copy, patches)
        details.setdefault((shot, copy), {})[sharp_key(extractor, box.corners, copy, patches)] = make
    for (shot, _), step in details.items():
        steps[shot].append(step)
    return steps


def _steps_for(scene: Scene, rank: int, extractor: Extractor) -> list[Step]:
    steps, backgrounds = [], background_places(scene)
    for at, (copy, _) in enumerate(zip_longest(copies_of(scene, rank), crop_copies(rank))):
        places = [box.corners for box in scene.boxes if at in crop_copies(rank)]
        places += backgrounds if at in BACKGROUND_COPIES else []
        crops = {crop_key(extractor, place, at): partial(_crop, extractor, place, at) for place in places}
        steps.append(({grid_key(extractor, copy): partial(_grid, extractor, copy)} if copy else {}) | crops)
    return steps


def _grid(extractor: Extractor, copy: Copy, picture: Picture) -> Arrays:
    assert extractor.patches
    return (packed(tiled_grid(extractor.patches, copy.of(picture), copy.patches)),)


def _crop(extractor: Extractor, corners: Corners, copy: int, picture: Picture) -> Arrays:
    return crop_features(extractor, picture, corners, copy)


def _sharp(extractor: Extractor, corners: Corners, copy: int, patches: int, picture: Picture) -> Arrays:
    assert extractor.patches
    return (packed(extractor.patches.grid(crop_of(picture, corners, copy), patches)),)
