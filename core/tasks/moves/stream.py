"""The fitted task, and its answers for a stream."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...backbones.embedding import Extractor
from ...backbones.landmarks.figure import Figures
from ...backbones.landmarks.kinds import kind_with
from ...backbones.landmarks.landmarker import Landmarker
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...results import NO_CLASS, Form, Prediction, Result
from ...shapes import Shapes, Skeleton, colour_of
from ..interface import TaskStream
from .matching import Matcher
from .spotting import Attempt, Spotter
from .trail import Sighting

SHOWN_SECONDS = 1.5
"""For so long after a movement, `best`, `scores` and `familiarity` still describe it."""
FOR_STILLS = "A still picture holds no movement. Give a video or a camera."


def _in_words(prediction: Prediction) -> str:
    counts = ", ".join(f"{count} × {name}" for name, count in (prediction.counts or {}).items() if count)
    return f"{prediction.label or prediction.form.nothing}{f' (so far {counts})' * bool(counts)}"


FORM = Form({"counts": {}}, nothing="No movement", summary=_in_words, graded=False, momentary=True)


def landmarker_of(extractor: Extractor) -> Landmarker:
    assert extractor.landmarker, "The task allows only the models that have one."
    return extractor.landmarker


@dataclass(frozen=True, eq=False)
class Movements:
    extractor: Extractor
    matcher: Matcher | None
    numbers: Mapping[str, int]
    """Of the classes that are counted, by name."""
    strictness: float
    note: str | None

    def predict(self, frame: Frame, region: Region) -> Result:
        return self.result(frame, region, landmarker_of(self.extractor).track(frame.within(region)))

    def open_stream(self, previous: TaskStream | None = None) -> "MovesStream":
        if isinstance(previous, MovesStream) and previous.fitted.extractor == self.extractor:
            previous.fitted = self
            return previous
        return MovesStream(self)

    def with_strictness(self, strictness: float) -> "Movements":
        return replace(self, strictness=strictness)

    def result(
        self, frame: Frame, region: Region, figures: Figures, attempt: Attempt | None = None, is_new: bool = False
    ) -> Result:
        """`attempt` is the latest, which gets its label only while it `is_new`."""
        prediction, number = FORM.prediction(), NO_CLASS
        if attempt:
            name, match = attempt.match.taught.name, attempt.match
            number = self.numbers.get(name, NO_CLASS) if attempt.accepted else NO_CLASS
            prediction = FORM.prediction(name if number and is_new else None, name, match.scores, match.familiarity)
        figures = tuple(each.shifted(*frame.origin_of(region)) for each in figures)
        if kind := kind_with(self.extractor.titles):
            prediction = replace(prediction, **{kind.key: figures})
        shapes = Shapes(
            skeletons=tuple(Skeleton(each.landmarks[:, :2], each.seen_bones, colour_of(number)) for each in figures)
        )
        note = FOR_STILLS if frame.still else self.note
        return Result(frame.source, frame.index, prediction, number if is_new else NO_CLASS, note, shapes, self.numbers)


class MovesStream:
    def __init__(self, fitted: Movements) -> None:
        self.fitted = fitted
        self._spotter, self._step = Spotter(), 0
        self._frame: Frame | None = None
        self._region: Region | None = None
        self._figures: Figures | None = None
        self._attempt: Attempt | None = None
        self._shown_until = -math.inf

    def update(self, frame: Frame, region: Region) -> Result:
        fitted, new = self.fitted, None
        if frame.still:
            return fitted.predict(frame, region)
        if region != self._region:  # Dragging the region would look like a movement.
            self._spotter, self._figures, self._region = Spotter(), None, region
        if frame is not self._frame or self._figures is None:
            self._frame, self._step = frame, self._step + 1
            self._figures = landmarker_of(fitted.extractor).track(frame.within(region), self._figures, self._step)
            sightings = list(map(Sighting.of, self._figures))
            new = self._spotter.update(frame.time, sightings, fitted.matcher, fitted.strictness, frame.last)
        if new and (new.accepted or frame.time > self._shown_until):
            self._attempt, self._shown_until = new, frame.time + SHOWN_SECONDS
        attempt = self._attempt if frame.time <= self._shown_until else None
        return fitted.result(frame, region, self._figures, attempt, is_new=attempt is new)
