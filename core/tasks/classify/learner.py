"""Fitting the heads on a project's shots."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from ...arrays import Features, Picture
from ...backbones.embedding import Embedding, Extractor
from ...classifier.check import Check, checking
from ...classifier.classifier import Classifier, newest
from ...classifier.feature_map import FeatureMap
from ...heads.base import BaseHead
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...progress import Progress
from ...project.contents import Contents
from ...results import NO_CLASS, Prediction, Result
from ...shapes import Shapes, Skeleton, colour_of
from ..interface import FitOptions, SupportSet, TaskStream, ZoneStream
from .stream import StreamClassifier
from .support_builder import SupportBuilder
from .zones import ZoneClassifier


@dataclass(frozen=True, eq=False)
class FittedClassifyTask:
    extractor: Extractor
    classifiers: Mapping[str, Classifier]
    """By head."""
    head: str
    feature_map: FeatureMap | None = None
    borders: Sequence[Features] = ()

    @property
    def classifier(self) -> Classifier:
        return self.classifiers[self.head]

    def predict(self, frame: Frame, region: Region) -> Result:
        every_crop = replace(self.extractor, one_crop_a_frame=False)
        return StreamClassifier(replace(self, extractor=every_crop)).update(frame, region)

    def predict_object(self, pictures: Sequence[Picture], frame: Frame, region: Region) -> Result:
        """Each crop is cut from another of the pictures, so that it costs no more than a still."""
        crops = [
            self.extractor.embed(pictures[at % len(pictures)], range(at, at + 1)) for at in range(self.extractor.crops)
        ]
        views = tuple(view.mean(axis=0, keepdims=True) for view in reduce(Embedding.extended, crops).views)
        return self.result(frame, self.classifier.predict(views))

    def result(self, frame: Frame, prediction: Prediction) -> Result:
        number = self.classifier.support.numbers.get(prediction.label, NO_CLASS)
        figures = prediction.hands or prediction.bodies or ()
        skeletons = tuple(Skeleton(each.landmarks[:, :2], each.seen_bones, colour_of(number)) for each in figures)
        return Result(frame.source, frame.index, prediction, number, shapes=Shapes(skeletons=skeletons))

    def open_stream(self, previous: TaskStream | None = None) -> StreamClassifier:
        if isinstance(previous, StreamClassifier) and previous.fitted.extractor == self.extractor:
            previous.fitted = self
            return previous
        return StreamClassifier(self)

    def open_zone_stream(self, previous: ZoneStream | None) -> ZoneClassifier | None:
        if isinstance(previous, ZoneClassifier) and previous.fitted.extractor == self.extractor:
            previous.fitted = self
            return previous
        return None if self.extractor.landmarker else ZoneClassifier(self)  # A zone may have no hand in it.

    def checking(self, head: BaseHead, contents: Contents) -> Generator[Progress, None, Check]:
        bursts = {shot.id: shot.burst for entry in contents.classes for shot in entry.shots}
        return checking(head, self.classifier.support, bursts, self.classifier.strictness, self.borders)

    def with_strictness(self, strictness: float) -> "FittedClassifyTask":
        classifiers = {name: each.with_strictness(strictness) for name, each in self.classifiers.items()}
        return replace(self, classifiers=classifiers)


class ClassifyLearner:
    def __init__(self) -> None:
        self._builder: SupportBuilder | None = None
        self._map: FeatureMap | None = None

    def fit(self, support: SupportSet, options: FitOptions) -> FittedClassifyTask:
        extractor = support.extractor
        if self._builder is None or self._builder.extractor != extractor:
            self._builder = SupportBuilder(extractor)
        shots = self._builder.build(support)
        if options.ablation:
            extractor = extractor.ablated(options.ablation)
            shots = (shots.with_one_crop() if extractor.crops == 1 else shots).with_views(extractor.backbones)
        classifiers = {name: Classifier(head, shots, options.strictness) for name, head in options.heads.items()}
        for classifier in classifiers.values():  # So that a faulty head fails here, and not at every frame.
            classifier.predict(newest(shots.views))
        self._map = FeatureMap(shots, self._map) if options.ablation and len(shots.ids) > 1 else None
        return FittedClassifyTask(extractor, classifiers, options.head, self._map, support.borders)
