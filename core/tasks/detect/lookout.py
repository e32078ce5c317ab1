"""Which grids a stream's next frame gets: those that are in use, and now and then the others."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Features, Picture
from ...boxes import areas, iou
from ...pictures.miniature import ChangeDetector
from .locator import Candidates

if TYPE_CHECKING:
    from .detector import Detector

SETTLING_SECONDS = 0.4
SPARE_PATCHES, HURRY = 250, 4
"""A second, for each grid that is not in use. So many times more while all that is in view is faint."""
NEEDED = 1.5
"""In thresholds. A grid comes into use with so sure an object, of an untaught size, that the taught grid misses."""
MATCHING = 0.5
IN_USE_SECONDS = 10.0


class Lookout:
    def __init__(self) -> None:
        self._changes = ChangeDetector()
        self._grids: dict[float, Features] = {}
        """Of the newest picture that differed, by zoom."""
        self._changed_at: float | None = None
        """None once the scene has come to rest, and has all its grids in full."""
        self._looked_at: dict[float, float] = {}
        self._needed_at: dict[float, float] = {}
        self._last: tuple[Detector, Candidates] | None = None

    def find(self, detector: "Detector", picture: Picture, time: float, *, repeated: bool = False) -> Candidates:
        """The same object as before, if nothing has changed. A `repeated` frame is that of a paused source."""
        changed, zooms = self._changes.has_changed(picture), detector.scales.zooms
        if changed and self._grids and not repeated:
            self._grids, self._changed_at = {}, time
            self._look(detector, picture, time, [zoom for zoom in zooms if self._is_due(detector, zoom, time)])
        elif changed or (self._changed_at is not None and not 0 <= time - self._changed_at <= SETTLING_SECONDS):
            self._grids, self._changed_at = {}, None
        elif self._last and self._last[0] is detector:
            return self._last[1]
        wanted = zooms if self._changed_at is None else [detector.scales.home]
        self._look(detector, picture, time, [zoom for zoom in wanted if zoom not in self._grids])
        self._last = detector, self._candidates(detector, time)
        return self._last[1]

    def _look(self, detector: "Detector", picture: Picture, time: float, zooms: list[float]) -> None:
        self._grids |= detector.grids(picture, zooms, moving=self._changed_at is not None)
        self._looked_at |= dict.fromkeys(zooms, time)

    def _in_use(self, zoom: float, time: float) -> bool:
        return 0 <= time - self._needed_at.get(zoom, -math.inf) < IN_USE_SECONDS

    def _is_due(self, detector: "Detector", zoom: float, time: float) -> bool:
        objectness = self._last[1].objectness if self._last else ()
        faint = 0 < max(objectness, default=0) < NEEDED * detector.threshold
        wait = detector.scales.patches(zoom, moving=True) / SPARE_PATCHES / (HURRY if faint else 1)
        return self._in_use(zoom, time) or not 0 <= time - self._looked_at.get(zoom, -math.inf) < wait

    def _candidates(self, detector: "Detector", time: float) -> Candidates:
        scales = detector.scales
        found = detector.finds({zoom: grid for zoom, grid in self._grids.items() if zoom in scales.zooms})
        merged = detector.merged(found)
        if len(found) > 1:
            usual = found[scales.home][found[scales.home].objectness > detector.threshold]
            known = (iou(merged.corners, usual.corners) > MATCHING).any(axis=1)
            cells = np.sqrt(areas(merged.corners) * scales.patches(scales.home))
            untaught = np.where(merged.zooms > scales.home, cells < scales.small, cells > scales.large)
            needed = merged.zooms[~known & untaught & (merged.objectness > NEEDED * detector.threshold)]
            self._needed_at |= dict.fromkeys(needed.tolist(), time)
        if self._changed_at is None:
            return merged
        # A glance at another grid must not make the boxes jump.
        used = {zoom: each for zoom, each in found.items() if zoom == scales.home or self._in_use(zoom, time)}
        return merged if len(used) == len(found) else detector.merged(used)
