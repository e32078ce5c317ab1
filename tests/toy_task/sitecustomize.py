"""A whole task in one file. Python runs it at the start of any process that has this folder in its PYTHONPATH."""

from dataclasses import dataclass

from fewcam.core.project.contents import Contents
from fewcam.core.results import Form, Result
from fewcam.core.shapes import Outline, Shapes
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.tasks.task import Task

FORM = Form({"brightness": None}, nothing="Dark")


@dataclass(frozen=True)
class Meter:
    """It is its own learner, fit and stream. It names the class with the most shots, and measures the light."""

    contents: Contents | None = None

    def fit(self, support, options):
        return Meter(support.contents)

    def predict(self, frame, region):
        best = max(self.contents.classes, key=lambda entry: len(entry.shots))
        prediction = FORM.prediction(best.name, best.name, {best.name: 1.0}, 1.0, brightness=float(frame.pixels.mean()))
        shapes = Shapes((Outline((0.25, 0.25, 0.75, 0.75), "", "#ff00ff"),))
        return Result(frame.source, frame.index, prediction, best.number, shapes=shapes)

    update = predict

    def open_stream(self, previous=None):
        return self

    def with_strictness(self, strictness):
        return self


TASKS["meter"] = Task("meter", Meter, FORM, defaults={"model": "fast", "crops": 1})
