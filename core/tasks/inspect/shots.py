"""What is made of each shot's picture and cached in the project, and how it is read back."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...arrays import Picture
from ...backbones.embedding import Extractor
from ...backbones.grids import packed, unpacked
from ...pictures.rotated_box import RotatedBox
from ...project.contents import Contents, Shot
from ..interface import Arrays, Step, SupportSet
from .bench import contrast_in
from .cut import FINE_PATCHES, Cut, colours_in
from .part import COARSE_PATCHES, MIN_ELONGATIONS, PartFinder, mask_of, pose_of, without_intruders
from .standard import Sight
from .tiles import is_large, tiles_of
from .verdicts import FAULTY, GOOD

BASE_SHOTS = 16
"""So many go into the bank whole, and a second time turned."""
TILT = 0.2
"""In radians. A part that is cut level may lie either way round, so its second cut is half a turn on. A round one is
cut as it lies, and its second cut is tilted by this much."""
TILED_FIRST, TILED_NEWEST = 4, 8
"""So many of the first good parts are tiled, both ways round, and of the newest parts of each class, once."""
SAME_ANGLE = 0.05
"""In radians. Poses that differ by less share their tiles."""


def shots_in(contents: Contents, number: int) -> tuple[Shot, ...]:
    return next((entry.shots for entry in contents.classes if entry.number == number), ())


def in_turns(shots: Sequence[Shot]) -> list[Shot]:
    """The first of every burst, then the second, and so on."""
    seen, turns = Counter[int](), {}
    for shot in shots:
        turns[shot.id] = seen[shot.burst]
        seen[shot.burst] += 1
    return sorted(shots, key=lambda shot: turns[shot.id])


def base_of(contents: Contents) -> list[Shot]:
    return in_turns(shots_in(contents, GOOD))[:BASE_SHOTS]


def tiled_in(contents: Contents, number: int) -> list[tuple[Shot, bool]]:
    """Each shot, and whether it is turned."""
    shots = shots_in(contents, number)
    firsts = in_turns(shots)[: len({shot.burst for shot in shots})]
    first = firsts[: min(TILED_FIRST, BASE_SHOTS)] if number == GOOD else []
    return [(shot, False) for shot in dict.fromkeys(first + firsts[-TILED_NEWEST:])] + [(shot, True) for shot in first]


def plan(contents: Contents, extractor: Extractor) -> Mapping[int, Sequence[Step]]:
    def step(turned: bool, tiles: bool) -> Step:
        return {_key(extractor, turned, tiles): partial(_tiled if tiles else _examined, extractor, turned)}

    steps = {shot: [step(False, False)] for shot in contents.shot_ids}
    for shot in base_of(contents):
        steps[shot.id].append(step(True, False))
    for shot, turned in tiled_in(contents, GOOD) + tiled_in(contents, FAULTY):
        steps[shot.id].append(step(turned, True))
    return steps


def arrays_of(support: SupportSet, shot: Shot, *, turned: bool = False, tiles: bool = False) -> Arrays | None:
    return support.arrays(shot.id, _key(support.extractor, turned, tiles))


def finder_of(shots: Sequence[Arrays]) -> PartFinder:
    return PartFinder.fit([unpacked(arrays[0]) for arrays in shots], [arrays[1] for arrays in shots])


def sight_of(finder: PartFinder, arrays: Arrays, tiles: Arrays | None = None) -> Sight:
    (coarse, whole, contrast, size), first = arrays[:4], finder.min_elongation == MIN_ELONGATIONS[0]
    pose, fine, colours = arrays[4:7] if first else arrays[-3:]
    mask = without_intruders(whole)
    cut = Cut.of(finder, mask, RotatedBox(*pose.tolist()), tuple(size), unpacked(fine), colours.astype(np.float32))
    grid = tiles[0 if first else -1] if tiles else np.zeros(0)
    return Sight(unpacked(coarse), contrast, mask, cut, unpacked(grid) if grid.size else None)


def _key(extractor: Extractor, turned: bool, tiles: bool) -> str:
    assert extractor.patches
    return f"{extractor.patches.key} inspect-v4{' turned' * turned}{' tiles' * tiles}"


def _poses(whole: np.ndarray, picture: Picture, turned: bool) -> list[RotatedBox]:
    """Each that a project may want."""
    poses = (pose_of(without_intruders(whole), picture.shape[1::-1], limit) for limit in MIN_ELONGATIONS)
    # Half of the pictures tilt either way, and each always the same way.
    tilt = TILT if int(picture.sum()) % 2 else -TILT
    return [
        pose._replace(angle=pose.angle + math.pi if pose.angle else tilt) if turned else pose
        for pose in dict.fromkeys(poses)
    ]


def _examined(extractor: Extractor, turned: bool, picture: Picture) -> Arrays:
    """The coarse grid, its mask and contrast, and the picture's size. Then each pose, its fine grid and its colours."""
    assert extractor.patches
    coarse = extractor.patches.grid(picture, COARSE_PATCHES)
    arrays = [packed(coarse), whole := mask_of(coarse), contrast_in(picture, coarse.shape), picture.shape[1::-1]]
    for pose in _poses(whole, picture, turned):
        fine = extractor.patches.grid(picture, FINE_PATCHES, pose)
        arrays += pose, packed(fine), colours_in(picture, pose, fine.shape).astype(np.float16)
    return tuple(map(np.asarray, arrays))


def _tiled(extractor: Extractor, turned: bool, picture: Picture) -> Arrays:
    """The tiles of each pose, or one empty array for a small picture."""
    assert extractor.patches
    if not is_large(picture.shape[:2]):
        return (np.zeros(0),)
    poses = _poses(mask_of(extractor.patches.grid(picture, COARSE_PATCHES)), picture, turned)
    poses = poses[:1] if abs(poses[0].angle - poses[-1].angle) < SAME_ANGLE else poses
    return tuple(packed(tiles_of(extractor.patches, picture, pose)) for pose in poses)
