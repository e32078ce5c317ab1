"""Classifying the frames of one source: embed, average the crops, score, and smooth the label."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...arrays import Picture, Views
from ...pictures.frame import Frame
from ...pictures.region import Region
from ..result import NO_CLASS, FrameResult, Prediction
from .classifier import newest
from .crop_averaging import CropAverager
from .scene_cuts import SceneCutDetector
from .smoothing import LabelSmoother

if TYPE_CHECKING:
    from .task import FittedClassifyTask

UNSMOOTHED_ANSWERS = 3
"""So many answers after a scene cut are not smoothed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassifyResult(FrameResult):
    predictions: Mapping[str, Prediction]
    """By head. `prediction` is that of `head`."""
    head: str
    view_weights: tuple[tuple[str, float], ...]
    """Each backbone's title, with its weight in the fusion head."""
    features: Views
    """(1, dim) for each view: the average of the crops."""
    place: tuple[float, float] | None
    """On the map of the shots, while that is shown."""
    settled: bool
    """Whether the scene has lasted long enough for every crop to be in that average."""


class StreamClassifier:
    """Embeds each frame once, however often the classifiers are refitted while it is on the screen."""

    def __init__(self, fitted: "FittedClassifyTask") -> None:
        self.fitted, extractor = fitted, fitted.extractor
        self._averager = CropAverager(extractor.crops, one_crop_a_frame=extractor.one_crop_a_frame)
        self._frames_to_fill = extractor.crops if extractor.one_crop_a_frame else 1
        self._scene_cuts = SceneCutDetector()
        self._smoothers: defaultdict[str, LabelSmoother] = defaultdict(LabelSmoother)
        self._frame: Frame | None = None
        self._region: Region | None = None
        self._recent: Views = ()
        self._scene_age = 0

    def update(self, frame: Frame, region: Region) -> ClassifyResult:
        if frame is not self._frame or region != self._region:
            # The same frame again is a paused one under a moved region: no later frame will bring its other crops.
            self._embed(frame.within(region), still=frame.still or frame is self._frame)
            self._frame, self._region = frame, region
        fitted, predictions = self.fitted, self._predict()
        features, fusion = tuple(view.copy() for view in newest(self._recent)), fitted.classifiers.get("fusion")
        titles = (fitted.extractor.titles[at] for at in fitted.extractor.backbones)
        return ClassifyResult(
            frame.source,
            frame.index,
            predictions[fitted.head],
            fitted.classifier.support.numbers.get(predictions[fitted.head].label, NO_CLASS),
            predictions=predictions,
            head=fitted.head,
            view_weights=tuple(zip(titles, fusion.view_weights if fusion else (), strict=False)),
            features=features,
            place=fitted.feature_map.place(features) if fitted.feature_map else None,
            settled=self._scene_age >= max(self._frames_to_fill, UNSMOOTHED_ANSWERS),
        )

    def _embed(self, picture: Picture, *, still: bool) -> None:
        if self._scene_cuts.is_cut(picture) or still:
            self._averager.cut()
            self._scene_age = 0
        embedding = self.fitted.extractor.embed(picture, self._averager.next_crops(still=still))
        self._recent = self._averager.add(embedding.views)
        self._scene_age += 1

    def _predict(self) -> dict[str, Prediction]:
        # Taking the first full average as it is makes a still scene end on the answer that its picture would get.
        reset = self._scene_age <= UNSMOOTHED_ANSWERS or self._scene_age == self._frames_to_fill
        predictions, familiarity = {}, None
        for name, classifier in self.fitted.classifiers.items():
            raw = classifier.predict(self._recent, familiarity)
            familiarity = raw.familiarity  # The same for every head, and the costliest part in a large project.
            predictions[name] = self._smoothers[name].answer(raw, classifier, reset=reset)
        return predictions
