"""Fitting a detector on a project's boxes."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...backbones.grids import cell_centres
from ...boxes import corners_of, iou
from ...heads.fusion import FittedFusion, Fusion
from ...heads.support import Support
from ...project.contents import Scene
from ..interface import FitOptions, SupportSet
from .augmentations import plain_copy
from .crops import BACKGROUND_COPIES, background_places, crop_copies, sharp_patches
from .details_fit import DetailsFit
from .detector import Detector
from .locator import Locator
from .plan import crop_key
from .running_fit import RunningFit, stored_grid
from .scales import Scales

CALIBRATION_SCENES = 8
THRESHOLD_SHARE = 0.35
"""Of the objectness of the taught boxes, which a new object seldom reaches."""
MIN_THRESHOLD = 0.1


class DetectLearner:
    def __init__(self) -> None:
        self._running = RunningFit()
        self._details = DetailsFit()

    def fit(self, support: SupportSet, options: FitOptions) -> Detector:
        self._running.follow(support)
        left_out = self._running.left_out
        scenes = [scene for scene in support.contents.scenes if scene.shot.id in left_out]
        taught = {box.label for scene in scenes for box in scene.boxes}
        classes = {entry.name: entry.number for entry in support.contents.classes if entry.number in taught}
        if not classes:
            return Detector(support.extractor, options.strictness)
        numbers = list(classes.values())
        locator = self._running.regression.solve(numbers)
        return Detector(
            support.extractor,
            options.strictness,
            classes,
            locator,
            _crop_classifier(support, numbers, left_out),
            _threshold(support, scenes, locator),
            left_out,
            Scales.of(scenes, numbers),
            self._details.fit(support, numbers),
            sharp_patches(support.contents.scenes),
        )


def after_teaching(support: SupportSet) -> None:
    """Leave in a large project what would take long to work out each time that it opens."""
    RunningFit().follow(support, only_to_keep=True)
    DetailsFit().keep(support)


def _crop_classifier(
    support: SupportSet, numbers: list[int], left_out: Mapping[int, np.ndarray]
) -> FittedFusion | None:
    rows, columns = [], []
    for rank, scene in enumerate(support.contents.scenes):
        if (mask := left_out.get(scene.shot.id)) is None:
            continue
        wanted = [(box.label, box.corners, copy) for box in scene.boxes for copy in crop_copies(rank)]
        objects, alike = corners_of([box for box in scene.boxes if box.label]), cell_centres(*mask.shape)[mask.ravel()]
        for place in background_places(scene):
            on_object = (iou(np.array([place]), objects) > 0.25).any()
            if not on_object and not ((alike > place[:2]) & (alike < place[2:])).all(axis=1).any():
                wanted += [(None, place, copy) for copy in BACKGROUND_COPIES]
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
        if (grid := stored_grid(support, scene, plain_copy(scene))) is not None:
            candidates, objects = locator.find(grid), corners_of([box for box in scene.boxes if box.label])
            matching = iou(objects, candidates.corners) > 0.5
            found += (matching * candidates.objectness).max(axis=1, initial=0).tolist()
    return max(THRESHOLD_SHARE * float(np.median(found or 0)), MIN_THRESHOLD)
