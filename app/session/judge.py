"""The whole step from a frame to its answers. The window runs it, and `fewcam speed` times it."""

import time

from ...core.pictures.region import Region
from ...core.pictures.video import Frame
from ...core.tasks.classify.classifier import newest
from ...core.tasks.classify.stream import Watcher
from .events import Answer
from .recogniser import Recogniser, Sighting


class Judge:
    """Embeds each frame once, however often the heads are refitted while it is on the screen."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._lens = lens = recogniser.lens
        self._watcher = Watcher(lens.embed, lens.crops, one_crop_a_frame=lens.model.on_cpu)
        self._frame: Frame | None = None
        self._region: Region | None = None
        self._embedding_seconds = 0.0

    def suits(self, recogniser: Recogniser) -> bool:
        return recogniser.lens.sees_as(self._lens)

    def judge(self, frame: Frame, region: Region, recogniser: Recogniser) -> tuple[Answer, Sighting]:
        started, watcher, picture = time.perf_counter(), self._watcher, frame.within(region)
        if frame is not self._frame or region != self._region:
            # The same frame again is a paused one under a moved region: no later frame will bring its other crops.
            watcher.see(picture, still=frame.still or frame is self._frame)
            self._frame, self._region = frame, region
            self._embedding_seconds = time.perf_counter() - started
            started = time.perf_counter()
        classifiers, features = recogniser.classifiers, newest(watcher.recent)
        predictions = {name: watcher.answer(classifier, name) for name, classifier in classifiers.items()}
        weights = tuple(zip(self._lens.titles, classifiers["fusion"].view_weights, strict=False))
        place = recogniser.feature_map.place(features) if recogniser.feature_map else None
        seconds = self._embedding_seconds + time.perf_counter() - started
        answer = Answer(predictions, recogniser.head, weights, 1000 * seconds, place)
        return answer, Sighting(picture, features, answer.prediction, recogniser, watcher.settled)
