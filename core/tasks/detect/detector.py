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
from .crops import crop_features, crop_of
from .details import Details, SharpCrop
from .locator import Candidates, Locator
from .scales import Scales
from .stream import Detection, DetectStream
from .tiles import tiled_grid

MIN_OBJECTNESS = 0.4
"""As a share of the threshold. Fainter candidates are not worth a crop."""
VOTE_SHARPNESS, CROP_SHARE = 8.0, 0.5
SHARP_OBJECTNESS, SETTLED, DETAIL_WEIGHT = 0.8, 0.95, 15.0
"""A sharp crop is for a candidate with so many thresholds, of which no class has so large a share."""
MIN_PROBABILITY = 1e-6
TOO_SMALL = (
    "Some objects are as small as any that can be found, so the count may be too low. "
    "Move the camera closer, or teach boxes at this size."
)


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
    scales: Scales = field(default_factory=Scales)
    details: Details | None = None
    """None with a single class."""
    sharp_patches: int = 0

    def predict(self, frame: Frame, region: Region) -> Result:
        picture = frame.within(region)
        found, detections = self.merged(self.finds(self.grids(picture, self.scales.zooms))), []
        for corners, objectness, votes in zip(found.corners, found.objectness, found.votes, strict=True):
            score, shares = self.judge(objectness, votes, self.crop(picture, corners, objectness, votes))
            detections.append(Detection(frame.placed(corners, region), score, shares, score >= self.strictness))
        return self.result(frame, detections, found)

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

    def grids(self, picture: Picture, zooms: Sequence[float], *, moving: bool = False) -> dict[float, Features]:
        assert self.extractor.patches
        moving &= self.extractor.one_crop_a_frame
        sizes = {zoom: self.scales.patches(zoom, moving=moving) for zoom in zooms if self.locator}
        return {zoom: tiled_grid(self.extractor.patches, picture, patches) for zoom, patches in sizes.items()}

    def finds(self, grids: Mapping[float, Features]) -> dict[float, Candidates]:
        locator, least = self.locator, MIN_OBJECTNESS * self.threshold
        return {zoom: locator.find(grid, least, zoom) for zoom, grid in grids.items()} if locator else {}

    def merged(self, finds: Mapping[float, Candidates]) -> Candidates:
        found = self.scales.merged(finds, self.threshold)
        return found[found.objectness > MIN_OBJECTNESS * self.threshold]

    def crop(self, picture: Picture, corners: Features, objectness: float, votes: Features) -> Views:
        """It is a sharp one too if the object may be shown, and its class is in doubt."""
        views = crop_features(self.extractor, picture, corners)
        if not self.details or objectness < SHARP_OBJECTNESS * self.threshold:
            return views
        if self.judge(objectness, votes, views)[1].max() > SETTLED:
            return views
        assert self.extractor.patches
        return SharpCrop.of(views, self.extractor.patches.grid(crop_of(picture, corners), self.sharp_patches))

    def judge(self, objectness: float, votes: Features, crop: Views | None) -> tuple[float, Weights]:
        """The score, and each class's share. The patches and the crop each have a say in both."""
        logits, presence = VOTE_SHARPNESS * votes, 1.0
        if crop and self.crop_classifier:
            named = np.maximum(self.crop_classifier.scores(crop)[0], MIN_PROBABILITY)
            logits, presence = (1 - CROP_SHARE) * logits + CROP_SHARE * np.log(named[:-1]), 1 - named[-1] / 2
        if isinstance(crop, SharpCrop) and self.details:
            logits = logits + DETAIL_WEIGHT * crop.votes(self.details)
        shares = softmax(logits[:, None].astype(np.float64))[:, 0]
        odds = (objectness * presence / self.threshold) ** 2 * shares.max()
        return float(odds / (1 + odds)), shares

    def result(self, frame: Frame, detections: Sequence[Detection], candidates: Candidates) -> Result:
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
        small = self.scales.at_limit(candidates[candidates.objectness > self.threshold])
        note = TOO_SMALL if objects and small else None
        return Result(frame.source, frame.index, prediction, number, note, shapes=shapes, numbers=self.classes)
