"""Classifying many stills at once, so that a transductive head can learn from them all."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...heads.base import BaseHead
from ...pictures.frame import Frame
from ...pictures.region import Region
from ...results import Prediction, Result
from ..interface import TaskStream
from .learner import FittedClassifyTask

MAX_BATCH = 300
"""More pictures are dealt into several batches, since the work grows with the cube of their number."""


@dataclass(frozen=True, eq=False)
class JudgedTogether:
    """Stands in for the fitted task, with the answers that were worked out beforehand."""

    task: FittedClassifyTask
    predictions: Mapping[str, Prediction]
    """By the still's source."""

    def predict(self, frame: Frame, region: Region) -> Result:
        if (prediction := self.predictions.get(frame.source)) is None:
            return self.task.predict(frame, region)
        return self.task.result(frame, prediction)

    update = predict

    def open_stream(self, previous: TaskStream | None = None) -> Self:
        return self

    def with_strictness(self, strictness: float) -> "JudgedTogether":
        classifier = (task := self.task.with_strictness(strictness)).classifier
        return JudgedTogether(
            task, {source: classifier.labelled(prediction) for source, prediction in self.predictions.items()}
        )


def judge_together(task: FittedClassifyTask, head: BaseHead, stills: Iterable[Frame], region: Region) -> JudgedTogether:
    """A picture that is too unfamiliar to get a label takes no part, so that it cannot mislead the others."""
    classifier, predictions, familiar = task.classifier, {}, {}
    thorough = replace(task, extractor=replace(task.extractor, stops_early=False))  # The others rely on its features.
    for frame in stills:
        alone = thorough.predict(frame, region)
        predictions[frame.source] = alone.prediction
        if (
            alone.workings
            and alone.prediction.familiarity is not None
            and alone.prediction.familiarity >= classifier.strictness
        ):
            familiar[frame.source] = alone.workings.features
    if familiar:
        fitted, batches = classifier.support.fitted(head), -(-len(familiar) // MAX_BATCH)
        for sources in (list(familiar)[start::batches] for start in range(batches)):
            views = tuple(map(np.concatenate, zip(*(familiar[source] for source in sources), strict=True)))
            for source, scores in zip(sources, fitted.scores(views), strict=True):
                alone = predictions[source]
                predictions[source] = replace(classifier.named(scores, alone.familiarity), **alone.found)
    return JudgedTogether(task, predictions)
