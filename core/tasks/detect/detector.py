"""A fitted detector: finding, naming and scoring the objects in one picture."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import Features, Picture, Views, Weights
from ...backbones.embedding import Extractor
from ...heads.fusion import FittedFusion
from ...heads.geometry import softmax
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...results import NO_CLASS, Form, FoundObject, Prediction, Result
from ...shapes import Outline, Shapes, colour_of
from ..interface import TaskStream
from .augmentations import MOVING_PATCHES, PATCHES, crop_features
from .locator import Candidates, Locator
from .stream import Detection, DetectStream

MIN_OBJECTNESS = 0.4
"""As a share of the threshold. Fainter candidates are not worth a crop."""
VOTE_SHARPNESS, CROP_SHARE = 8.0, 0.5
MIN_PROBABILITY = 1e-6


def _counts_in_words(prediction: Prediction) -> str:
    counts = (prediction.counts or {}).items()
    return ", ".join(f"{count} × {name}" for name, count in counts if count) or prediction.form.nothing


FORM = Form({"counts": {}, "objects": ()}, ("crossings",), "No objects", _counts_in_words)


@dataclass(frozen=True, eq=False)
class Detector:
    extractor: Extractor
    strictness: float
    """The least score that is reported."""
    classes: Mapping[str, int] = field(default_factory=dict)
    """The numbers of those that have boxes, by name."""
    locator: Locator | None = None
    """None until there is a box."""
    crop_classifier: FittedFusion | None = None
    """Scores a crop for each class, and last for the background."""
    threshold: float = 1.0
    """The evidence that gets a score of 0.5."""
    left_out: Mapping[int, np.ndarray] = field(default_factory=dict)
    """By shot, (rows, columns): the look-alikes that were not taught as background."""

    def predict(self, frame: Frame, region: Region) -> Result:
        picture = frame.within(region)
        found, detections = self.candidates(self.grid(picture)), []
        for corners, objectness, votes in zip(found.corners, found.objectness, found.votes, strict=True):
            score, shares = self.judge(objectness, votes, crop_features(self.extractor, picture, corners))
            detections.append(Detection(frame.placed(corners, region), score, shares, score >= self.strictness))
        return self.result(frame, detections)

    def open_stream(self, previous: TaskStream | None = None) -> DetectStream:
        if not isinstance(previous, DetectStream):
            return DetectStream(self)
        if previous.detector.extractor != self.extractor:  # The objects keep their tracks, or they would count again.
            for track in previous.tracker.tracks:
                track.crop = None
        previous.detector = self
        return previous

    def with_strictness(self, strictness: float) -> "Detector":
        return replace(self, strictness=strictness)

    def grid(self, picture: Picture, *, moving: bool = False) -> Features | None:
        assert self.extractor.patches
        patches = MOVING_PATCHES if moving and self.extractor.one_crop_a_frame else PATCHES
        return self.extractor.patches.grid(picture, patches) if self.locator else None

    def candidates(self, grid: Features | None) -> Candidates:
        if self.locator is None or grid is None:
            return Candidates(np.zeros((0, 4)), np.zeros(0), np.zeros((0, 0)))
        found = self.locator.find(grid)
        worthy = found.objectness > MIN_OBJECTNESS * self.threshold
        return Candidates(found.corners[worthy], found.objectness[worthy], found.votes[worthy])

    def judge(self, objectness: float, votes: Features, crop: Views | None) -> tuple[float, Weights]:
        """The score, and each class's share. The patches and the crop each have a say in both."""
        logits, presence = VOTE_SHARPNESS * votes, 1.0
        if crop and self.crop_classifier:
            named = np.maximum(self.crop_classifier.scores(crop)[0], MIN_PROBABILITY)
            logits, presence = (1 - CROP_SHARE) * logits + CROP_SHARE * np.log(named[:-1]), 1 - named[-1] / 2
        shares = softmax(logits[:, None].astype(np.float64))[:, 0]
        odds = (objectness * presence / self.threshold) ** 2 * shares.max()
        return float(odds / (1 + odds)), shares

    def result(self, frame: Frame, detections: Sequence[Detection]) -> Result:
        names, ranked = list(self.classes), sorted(detections, key=lambda each: (not each.shown, -each.score))
        objects = tuple(
            FoundObject(name, each.score, frame.pixel_box(each.corners), each.track, self.classes[name])
            for each in ranked
            if each.shown and (name := names[each.shares.argmax()])
        )
        counts = Counter(found.label for found in objects)
        prediction = FORM.prediction(objects=objects, counts={name: counts[name] for name in names})
        if ranked:
            scores, surest = dict(zip(names, ranked[0].shares.tolist(), strict=True)), ranked[0]
            label = objects[0].label if objects else None
            prediction = replace(
                prediction, label=label, best=names[surest.shares.argmax()], scores=scores, familiarity=surest.score
            )
        outlines = (Outline(frame.shares_of(o.box), o.caption, colour_of(o.number), o.track) for o in objects[::-1])
        number, shapes = objects[0].number if objects else NO_CLASS, Shapes(tuple(outlines))
        return Result(frame.source, frame.index, prediction, number, shapes=shapes, numbers=self.classes)
