"""A fitted inspector: every view of one picture, and the verdicts of a stream."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Picture
from ...backbones.embedding import Extractor
from ...pictures.frame import Frame
from ...pictures.miniature import ChangeDetector
from ...pictures.region import Region
from ...pictures.rotated_box import RotatedBox
from ...results import Result
from ..interface import TaskStream
from .bench import contrast_in, without_neighbours
from .cut import FINE_PATCHES, Cut, colours_in
from .findings import Examination, Finding, result_of
from .lessons import Lesson, with_lessons
from .part import COARSE_PATCHES, PartFinder, area_of, pose_of, without_intruders
from .standard import Sight, Standard
from .threshold import with_strictness
from .tiles import is_large, tiled_box, tiles_of
from .views import DETAIL, FOREIGN, View

MIN_AREA = 0.15
"""Of the smallest good part's. With less in view, there is no part."""
SMOOTHED_ANSWERS = 3
MIN_REFRESH_SECONDS, MAX_REFRESH_SECONDS = 0.5, 10.0
"""A picture that seems unchanged is examined again, ever less often, since a fault may be finer than that test."""


class Knowledge(NamedTuple):
    finder: PartFinder
    standard: Standard
    lessons: Sequence[Lesson]
    thresholds: Mapping[View, float]
    """At a strictness of 0.5."""


@dataclass(frozen=True, eq=False)
class Inspector:
    extractor: Extractor
    strictness: float
    knowledge: Knowledge | None = None
    """None until there is a good shot."""
    note: str | None = None

    def threshold(self, view: View) -> float:
        assert self.knowledge
        return with_strictness(self.knowledge.thresholds[view], self.strictness)

    def predict(self, frame: Frame, region: Region) -> Result:
        return result_of(self.examine(frame.within(region), frame.still), frame, region, self.note)

    def predict_object(self, pictures: Sequence[Picture], frame: Frame, region: Region) -> Result:
        found = [each for picture in pictures[:SMOOTHED_ANSWERS] if (each := self.examine(picture))]
        return result_of(_steadied(found[0], found) if found else None, frame, region, self.note)

    def open_stream(self, previous: TaskStream | None = None) -> "InspectStream":
        return previous if isinstance(previous, InspectStream) and previous.inspector is self else InspectStream(self)

    def with_strictness(self, strictness: float) -> "Inspector":
        return replace(self, strictness=strictness)

    def examine(self, picture: Picture, still: bool = False) -> Examination | None:
        """None for an empty bench."""
        if not (self.knowledge and (patches := self.extractor.patches)):
            return None
        (finder, standard, lessons, _), (height, width) = self.knowledge, picture.shape[:2]
        coarse, size = patches.grid(picture, COARSE_PATCHES), (width, height)
        mask, pose, cut, tiles = without_intruders(finder.mask(coarse)), None, None, None
        if area_of(mask) >= MIN_AREA * finder.area:
            pose = pose_of(mask, size, finder.min_elongation)
            grid = patches.grid(picture, FINE_PATCHES, pose)
            cut = Cut.of(finder, mask, pose, size, grid, colours_in(picture, pose, grid.shape))
            tiles = tiles_of(patches, picture, pose) if still and standard.tiles and is_large(size) else None
        sight = Sight(coarse, contrast_in(picture, coarse.shape), mask, cut, tiles)
        heats = {
            view: heat / self.threshold(view)
            for view, heat in with_lessons(standard.differences(sight), lessons).items()
        }
        bench = Finding(FOREIGN, heats.pop(FOREIGN), RotatedBox(width / 2, height / 2, width, height))
        if not pose:
            return Examination([bench], None) if bench.anomaly > 1 else None
        findings = [Finding(view, heat, tiled_box(pose) if view is DETAIL else pose) for view, heat in heats.items()]
        findings.append(bench._replace(heat=without_neighbours(bench.heat, sight.contrast[1])))
        return Examination(findings, pose)


def _steadied(present: Examination, recent: Sequence[Examination]) -> Examination:
    """The median, unless the present one is worse: other pictures can fail a part, but never pass it."""
    median = sorted(recent, key=lambda each: each.anomaly)[len(recent) // 2]
    return max(present, median, key=lambda each: each.anomaly)


class InspectStream:
    """While a part lies still, one good answer among faulty ones does not pass it."""

    def __init__(self, inspector: Inspector) -> None:
        self.inspector = inspector
        self._recent: deque[Examination] = deque(maxlen=SMOOTHED_ANSWERS)
        self._changes, self._examined_at = ChangeDetector(), 0.0
        self._refresh_seconds = MIN_REFRESH_SECONDS
        self._examined: Examination | None = None

    def update(self, frame: Frame, region: Region) -> Result:
        last, picture = self._examined and self._examined.pose, frame.within(region)
        changed = frame.still or self._changes.has_changed(picture)
        if changed or abs(frame.time - self._examined_at) > self._refresh_seconds:
            self._refresh_seconds = (
                MIN_REFRESH_SECONDS if changed else min(2 * self._refresh_seconds, MAX_REFRESH_SECONDS)
            )
            self._examined, self._examined_at = self.inspector.examine(picture, frame.still), frame.time
        present = self._examined
        pose = present and present.pose
        if frame.still or not (last and pose) or np.hypot(pose.x - last.x, pose.y - last.y) > 0.1 * pose.height:
            self._recent.clear()
        if present:
            self._recent.append(present)
        return result_of(present and _steadied(present, self._recent), frame, region, self.inspector.note)
