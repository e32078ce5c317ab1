"""Classifying the frames of one source: embed, average the crops, adapt to the place, score, and smooth the label."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...arrays import Views
from ...backbones.embedding import Embedding
from ...classifier.classifier import newest
from ...classifier.crop_averaging import CropAverager
from ...classifier.early_stopping import embed_until_sure
from ...pictures.frame import Frame
from ...pictures.miniature import ChangeDetector, border_of
from ...pictures.region import Region
from ...results import Prediction, Result, Workings
from .new_place import PlaceAdapter
from .scene_cuts import SceneCutDetector
from .smoothing import PATIENCE, LabelSmoother

if TYPE_CHECKING:
    from .learner import FittedClassifyTask

UNSMOOTHED_ANSWERS = 3
"""So many answers after a scene cut are not smoothed."""


class StreamClassifier:
    """Embeds each frame once, however often the classifiers are refitted while it is on the screen."""

    def __init__(self, fitted: "FittedClassifyTask") -> None:
        self.fitted, extractor = fitted, fitted.extractor
        self._averager = CropAverager(extractor.crops, one_crop_a_frame=extractor.one_crop_a_frame)
        self._frames_to_fill = extractor.crops if extractor.one_crop_a_frame else 1
        self._scene_cuts = SceneCutDetector()
        self._smoothers: defaultdict[str, LabelSmoother] = defaultdict(LabelSmoother)
        self._place = PlaceAdapter()
        self._embedding: Embedding | None = None
        self._found: dict[str, Any] = {}
        self._frame: Frame | None = None
        self._region: Region | None = None
        self._recent: Views = ()
        self._scene_age = 0
        self._changes, self._unchanged_frames = ChangeDetector(), 0
        self._last: tuple[FittedClassifyTask, Result] | None = None

    def update(self, frame: Frame, region: Region) -> Result:
        if frame is not self._frame or region != self._region:
            # The same frame again is a paused one under a moved region: no later frame will bring its other crops.
            self._observe(frame, region, still=frame.still or frame is self._frame)
            self._frame, self._region = frame, region
        if not self._last or self._last[0] is not self.fitted or not self._at_rest:
            self._last = self.fitted, self._result(frame)
        return replace(self._last[1], source=frame.source, frame=frame.index)

    @property
    def _at_rest(self) -> bool:
        """On a still scene the average is soon complete, and then the label's smoothing comes to its end too."""
        return self._unchanged_frames > self._frames_to_fill + PATIENCE

    def _result(self, frame: Frame) -> Result:
        fitted, predictions = self.fitted, self._predict()
        features, fusion = tuple(view.copy() for view in newest(self._recent)), fitted.classifiers.get("fusion")
        titles = (fitted.extractor.titles[at] for at in fitted.extractor.backbones)
        workings = Workings(
            predictions,
            tuple(zip(titles, fusion.view_weights if fusion else (), strict=False)),
            features,
            fitted.feature_map.place(features) if fitted.feature_map else None,
            settled=self._scene_age >= max(self._frames_to_fill, UNSMOOTHED_ANSWERS),
        )
        return replace(fitted.result(frame, predictions[fitted.head]), note=self._place.note, workings=workings)

    def _observe(self, frame: Frame, region: Region, *, still: bool) -> None:
        picture = frame.within(region)
        if is_new := self._scene_cuts.is_cut(picture) or still:
            self._averager.cut()
            self._scene_age, self._embedding = 0, None
        changed = is_new or region != self._region or self._scene_cuts.moved or self._changes.has_changed(picture)
        self._unchanged_frames = 0 if changed else self._unchanged_frames + 1
        self._scene_age += 1
        if self._unchanged_frames < max(self._frames_to_fill, UNSMOOTHED_ANSWERS):
            extractor = self.fitted.extractor
            if frame.still and extractor.stops_early:
                embedding = embed_until_sure(extractor, self.fitted.classifier, picture)
            else:
                embedding = extractor.embed(picture, self._averager.next_crops(still=still), self._embedding)
            self._embedding = embedding
            self._recent = self._averager.add(embedding.views)
            origin = frame.origin_of(region)
            self._found = {key: tuple(one.shifted(*origin) for one in each) for key, each in embedding.found.items()}
        if not self._at_rest:
            assert self._scene_cuts.last is not None
            self._place.observe(border_of(self._scene_cuts.last), newest(self._recent))

    def _predict(self) -> dict[str, Prediction]:
        # Taking the first full average as it is makes a still scene end on the answer that its picture would get.
        reset = self._scene_age <= UNSMOOTHED_ANSWERS or self._scene_age == self._frames_to_fill
        support, predictions = self.fitted.classifier.support, {}
        self._place.update(support, self.fitted.borders)
        recent, adaptation = self._recent, self._place.adaptation
        familiarity = None
        if adaptation:
            recent = adaptation.features(recent)
            familiarity = adaptation.familiarity(support, newest(recent))
        for name, classifier in self.fitted.classifiers.items():
            raw = classifier.predict(recent, familiarity)
            familiarity = raw.familiarity  # The same for every head, and the costliest part in a large project.
            predictions[name] = replace(self._smoothers[name].answer(raw, classifier, reset=reset), **self._found)
        return predictions
