"""Fitting a detector on a project's boxes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features
from ...backbones.embedding import Extractor
from ...backbones.grids import cell_centres, unpacked
from ...boxes import corners_of, iou
from ...heads.fusion import FittedFusion, Fusion
from ...heads.support import Support
from ...project.contents import Boxes, Contents, Scene
from ..interface import FitOptions, Step, SupportSet
from .augmentations import augmentations_of, background_places, crop_key, grid_key, steps_for, turned_corners
from .detector import Detector
from .locator import DIM, Locator
from .look_alikes import look_alikes, templates_of
from .regression import Marked, RunningRegression

TEMPLATES_A_CLASS = 3
CALIBRATION_SCENES = 8
THRESHOLD_SHARE = 0.4
"""Of the objectness of the taught boxes, which a new object seldom reaches."""
MIN_THRESHOLD = 0.1


@dataclass(frozen=True, eq=False)
class _Included:
    """A copy as the regression has it."""

    boxes: Boxes
    marked: Marked
    shape: tuple[int, ...]
    templates: bytes


def plan(contents: Contents, extractor: Extractor) -> Mapping[int, Sequence[Step]]:
    return {scene.shot.id: steps_for(scene, rank, extractor) for rank, scene in enumerate(contents.scenes)}


class DetectLearner:
    def __init__(self) -> None:
        self._regression = RunningRegression()
        self._included: dict[tuple[int, int], _Included] = {}
        """By shot and copy."""

    def fit(self, support: SupportSet, options: FitOptions) -> Detector:
        self._follow(support)
        scenes = [scene for scene in support.contents.scenes if (scene.shot.id, 0) in self._included]
        taught = {box.label for scene in scenes for box in scene.boxes}
        classes = {entry.name: entry.number for entry in support.contents.classes if entry.number in taught}
        if not classes:
            return Detector(support.extractor, options.strictness)
        numbers = list(classes.values())
        left_out = {
            shot: each.marked.left_out.reshape(each.shape) for (shot, copy), each in self._included.items() if not copy
        }
        locator = self._regression.solve(numbers)
        crop_classifier, threshold = _crop_classifier(support, numbers, left_out), _threshold(support, scenes, locator)
        return Detector(support.extractor, options.strictness, classes, locator, crop_classifier, threshold, left_out)

    def _follow(self, support: SupportSet) -> None:
        """Bring the regression up to date."""
        scenes, templates = support.contents.scenes, _templates(support)
        stamp = templates.tobytes()
        wanted = {
            (scene.shot.id, copy): scene.boxes for rank, scene in enumerate(scenes) for copy in augmentations_of(rank)
        }
        for shot, copy in sorted(wanted.keys() | self._included.keys()):
            old, boxes = self._included.get((shot, copy)), wanted.get((shot, copy))
            if old and old.boxes == boxes and old.templates == stamp:
                continue
            if (grid := _grid(support, shot, copy)) is None:
                if old:  # Its part in the sums can no longer be worked out.
                    self._regression, self._included = RunningRegression(), {}
                    return self._follow(support)
                continue
            new = (
                None
                if boxes is None
                else _Included(boxes, _marked(grid, boxes, copy, templates), grid.shape[:2], stamp)
            )
            seed = int(abs(grid[0, 0, 0]) * 1e6)
            if old and new and old.boxes == boxes:
                self._regression.change_left_out(grid, old.marked, new.marked, seed)
            else:
                for each, sign in ((old, -1), (new, 1)):
                    if each:
                        self._regression.add(grid, each.marked, seed, sign)
            if new:
                self._included[shot, copy] = new
            else:
                del self._included[shot, copy]


def _grid(support: SupportSet, shot: int, copy: int = 0) -> Features | None:
    arrays = support.arrays(shot, grid_key(support.extractor, copy))
    return unpacked(arrays[0]) if arrays else None


def _templates(support: SupportSet) -> Features:
    """Of the first boxes of each class, so that they soon stop changing."""
    seen, found = Counter[int | None](), [np.zeros((0, DIM), np.float32)]
    for scene in support.contents.scenes:
        first = []
        for box in scene.boxes:
            seen[box.label] += 1
            first += [box] if box.label and seen[box.label] <= TEMPLATES_A_CLASS else []
        if first and (grid := _grid(support, scene.shot.id)) is not None:
            found.append(templates_of(grid, corners_of(first)))
    return np.concatenate(found)


def _marked(grid: Features, boxes: Boxes, copy: int, templates: Features) -> Marked:
    corners, labels = turned_corners(corners_of(boxes), copy), [box.label for box in boxes]
    own = templates_of(grid, corners[[label is not None for label in labels]])
    return Marked(corners, labels, look_alikes(grid, corners, np.concatenate([templates, own])))


def _crop_classifier(
    support: SupportSet, numbers: list[int], left_out: Mapping[int, np.ndarray]
) -> FittedFusion | None:
    rows, columns = [], []
    for rank, scene in enumerate(support.contents.scenes):
        if (mask := left_out.get(scene.shot.id)) is None:
            continue
        wanted = [(box.label, box.corners, copy) for box in scene.boxes for copy in augmentations_of(rank)]
        objects, alike = corners_of([box for box in scene.boxes if box.label]), cell_centres(*mask.shape)[mask.ravel()]
        for place in background_places(scene):
            on_object = (iou(np.array([place]), objects) > 0.25).any()
            if not on_object and not ((alike > place[:2]) & (alike < place[2:])).all(axis=1).any():
                wanted.append((None, place, 1))
        for label, corners, copy in wanted:
            if views := support.arrays(scene.shot.id, crop_key(support.extractor, corners, copy)):
                rows.append(views)
                columns.append(numbers.index(label) if label else len(numbers))
    if len(set(columns) - {len(numbers)}) < len(numbers):  # Some class has no crop yet.
        return None
    membership = np.eye(len(numbers) + 1, dtype=np.float32)[columns]
    return Fusion(mu=0.1).solve(Support(tuple(map(np.concatenate, zip(*rows, strict=True))), membership))


def _threshold(support: SupportSet, scenes: Sequence[Scene], locator: Locator) -> float:
    """From how surely the taught boxes themselves are found."""
    with_objects, found = [scene for scene in scenes if any(box.label for box in scene.boxes)], []
    for scene in with_objects[:: -(-len(with_objects) // CALIBRATION_SCENES)]:
        if (grid := _grid(support, scene.shot.id)) is not None:
            candidates, objects = locator.find(grid), corners_of([box for box in scene.boxes if box.label])
            matching = iou(objects, candidates.corners) > 0.5
            found += (matching * candidates.objectness).max(axis=1, initial=0).tolist()
    return max(THRESHOLD_SHARE * float(np.median(found or 0)), MIN_THRESHOLD)
