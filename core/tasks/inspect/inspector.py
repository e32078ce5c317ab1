"""A fitted inspector: the verdict on one picture, with its heat map and faulty places."""

import statistics
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Features, Picture
from ...backbones.embedding import Extractor
from ...backbones.grids import cell_centres, neighbourhoods
from ...pictures.frame import Frame
from ...pictures.miniature import ChangeDetector
from ...pictures.region import Region
from ...pictures.rotated_box import RotatedBox
from ...results import NO_CLASS, Form, FoundObject, Prediction, Result
from ...shapes import HeatMap, Outline, Shapes
from ..interface import TaskStream
from .bank import FINE_PATCHES, Cut, MemoryBank, score_of
from .part import COARSE_PATCHES, PartFinder, area_of, pose_of, weights_in, without_intruders
from .threshold import with_strictness
from .verdicts import FAULTY, GOOD, VERDICTS

MIN_AREA = 0.15
"""Of the smallest good part's. With less in view, there is no part."""
SHARPNESS = 8
"""Of the scores of the two verdicts."""
MAX_PLACES = 10
SMOOTHED_ANSWERS = 3
MIN_REFRESH_SECONDS, MAX_REFRESH_SECONDS = 0.5, 10.0
"""A picture that seems unchanged is examined again, ever less often, since a fault may be finer than that test."""


FAULT_COLOUR = "#ff5a4d"


def _verdict_in_words(prediction: Prediction) -> str:
    label = prediction.label
    return f"{label.title()}, anomaly {prediction.anomaly:.2f}" if label else prediction.form.nothing


FORM = Form({"anomaly": None, "objects": ()}, nothing="No part", summary=_verdict_in_words, graded=False)


@dataclass(frozen=True, eq=False)
class Inspector:
    extractor: Extractor
    strictness: float
    finder: PartFinder | None = None
    bank: MemoryBank | None = None
    """Both are None until there is a good shot."""
    own_threshold: float = 1.0
    """At a strictness of 0.5."""
    note: str | None = None

    @property
    def threshold(self) -> float:
        return with_strictness(self.own_threshold, self.strictness)

    def predict(self, frame: Frame, region: Region) -> Result:
        return InspectStream(self).update(frame, region)

    def predict_object(self, pictures: Sequence[Picture], frame: Frame, region: Region) -> Result:
        """That of the picture whose anomaly is the median."""
        (left, top), results = frame.origin_of(region), []
        for picture in pictures[:SMOOTHED_ANSWERS]:
            pixels = frame.pixels.copy()
            pixels[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
            results.append(self.predict(replace(frame, pixels=pixels), region))
        found = sorted((each for each in results if each.shapes.heat), key=lambda each: each.prediction.anomaly or 0)
        return found[len(found) // 2] if found else results[0]

    def open_stream(self, previous: TaskStream | None = None) -> "InspectStream":
        return previous if isinstance(previous, InspectStream) and previous.inspector is self else InspectStream(self)

    def with_strictness(self, strictness: float) -> "Inspector":
        return replace(self, strictness=strictness)

    def examine(self, picture: Picture) -> tuple[Features, RotatedBox] | None:
        """The heat, where 1 is the threshold, and where it lies. None with no part."""
        if not (self.finder and self.bank and (patches := self.extractor.patches)):
            return None
        mask, size = without_intruders(self.finder.mask(patches.grid(picture, COARSE_PATCHES))), picture.shape[1::-1]
        if area_of(mask) < MIN_AREA * self.finder.area:
            return None
        pose = pose_of(mask, size, self.finder.min_elongation)
        grid = patches.grid(picture, FINE_PATCHES, pose)
        weights = self.finder.focused(weights_in(mask, pose, size, grid.shape), grid)
        return self.bank.heat(Cut.of(grid, weights)) / self.threshold, pose


class InspectStream:
    """While a part lies still, its anomaly is the median of the last few, so that the verdict does not flicker."""

    def __init__(self, inspector: Inspector) -> None:
        self.inspector = inspector
        self._recent: deque[float] = deque(maxlen=SMOOTHED_ANSWERS)
        self._pose: RotatedBox | None = None
        self._changes, self._examined_at = ChangeDetector(), 0.0
        self._refresh_seconds = MIN_REFRESH_SECONDS
        self._examined: tuple[Features, RotatedBox] | None = None

    def update(self, frame: Frame, region: Region) -> Result:
        note, last, picture = self.inspector.note, self._pose, frame.within(region)
        changed = frame.still or self._changes.has_changed(picture)
        if changed or abs(frame.time - self._examined_at) > self._refresh_seconds:
            self._refresh_seconds = (
                MIN_REFRESH_SECONDS if changed else min(2 * self._refresh_seconds, MAX_REFRESH_SECONDS)
            )
            self._examined, self._examined_at = self.inspector.examine(picture), frame.time
        heat, self._pose = self._examined or (None, None)
        if heat is None or (pose := self._pose) is None:
            return Result(frame.source, frame.index, FORM.prediction(), NO_CLASS, note)
        if frame.still or not last or np.hypot(pose.x - last.x, pose.y - last.y) > 0.1 * pose.height:
            self._recent.clear()
        self._recent.append(score_of(heat))
        anomaly, (left, top) = statistics.median(self._recent), frame.origin_of(region)
        pose, verdict = pose._replace(x=pose.x + left, y=pose.y + top), FAULTY if anomaly > 1 else GOOD
        scores = {VERDICTS[GOOD]: 1 - _faultiness(anomaly), VERDICTS[FAULTY]: _faultiness(anomaly)}
        places = _faulty_places(heat, pose, frame) if verdict == FAULTY else ()
        name = VERDICTS[verdict]
        prediction = FORM.prediction(name, name, scores, 1 / (1 + anomaly**2), objects=places, anomaly=anomaly)
        outlines = tuple(Outline(frame.shares_of(place.box), "", FAULT_COLOUR) for place in places)
        return Result(frame.source, frame.index, prediction, verdict, note, Shapes(outlines, heat=HeatMap(heat, pose)))


def _faultiness(anomaly: float) -> float:
    return 1 - 1 / (1 + anomaly**SHARPNESS)


def _faulty_places(heat: Features, pose: RotatedBox, frame: Frame) -> tuple[FoundObject, ...]:
    """A box around each patch of touching hot cells, the hottest first."""
    left, places = heat >= min(1, heat.max()), []
    centres, half = cell_centres(*heat.shape).reshape(*heat.shape, 2), 0.5 / np.array(heat.shape[::-1])
    while left.any() and len(places) < MAX_PLACES:
        cells = left & (heat == heat[left].max())
        while (grown := np.any(neighbourhoods(cells), axis=0) & left).sum() > cells.sum():
            cells = grown
        left &= ~cells
        outline = centres[cells][:, None] + half * [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        points = pose.place(outline.reshape(-1, 2)) / frame.pixels.shape[1::-1]
        box = frame.pixel_box(np.concatenate([points.min(axis=0), points.max(axis=0)]))
        places.append(FoundObject(VERDICTS[FAULTY], _faultiness(float(heat[cells].max())), box, number=FAULTY))
    return tuple(places)
