"""The thread that judges the newest frame."""

import threading
import time
from collections.abc import Callable

from ...core.errors import FewcamError
from ...core.pictures.region import Region
from ...core.pictures.video import Frame
from ...core.recognition.classifier import newest
from ...core.recognition.watcher import Watcher
from .events import Answer, Notice, OutputsChosen, Tell, telling_errors
from .outputs import Outputs
from .recogniser import Recogniser, Sighting

REST_AFTER_ERROR_SECONDS = 1.0


class Inference:
    """Other threads hand it immutable values. It works on the newest of each, so nothing ever queues up."""

    def __init__(self, sighted: Callable[[Sighting], None], tell: Tell) -> None:
        self.frame: Frame | None = None
        self.sighting: Sighting | None = None
        """The last frame that was judged."""
        self.region = Region()
        self.outputs = Outputs()
        self._recogniser: Recogniser | None = None
        self._sighted, self._tell = sighted, tell
        self._changed, self._stopped, self._interrupted = threading.Event(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="inference", daemon=True)
        self._thread.start()

    def show(self, frame: Frame | None) -> None:
        if frame is None:
            self._interrupted.set()
        self.frame = frame
        self._changed.set()

    def look_at(self, region: Region) -> None:
        self.region = region
        self._changed.set()

    def use(self, recogniser: Recogniser | None) -> None:
        self._recogniser = recogniser
        self._changed.set()

    def stop(self) -> None:
        self._stopped.set()
        self._changed.set()
        self._thread.join()

    def _run(self) -> None:
        judge: _Judge | None = None
        sent: Frame | None = None
        while self._changed.wait() and not self._stopped.is_set():
            self._changed.clear()
            frame, recogniser = self.frame, self._recogniser
            if frame is None or recogniser is None:
                judge = self.sighting = None
                continue
            # Frames from before a change of source or model must not be averaged with those after it.
            if judge is None or self._interrupted.is_set() or not judge.suits(recogniser):
                self._interrupted.clear()
                judge = _Judge(recogniser)
            with telling_errors(self._tell):
                answer, self.sighting = judge.judge(frame, self.region, recogniser)
                if self._interrupted.is_set():
                    continue
                self._tell(answer)
                if frame is not sent:
                    sent = frame
                    self._send(answer, frame)
                    self._sighted(self.sighting)
                continue
            self._stopped.wait(REST_AFTER_ERROR_SECONDS)

    def _send(self, answer: Answer, frame: Frame) -> None:
        try:
            self.outputs.send(answer.prediction, frame)
        except FewcamError as error:
            self.outputs = Outputs()
            self._tell(OutputsChosen(()))
            self._tell(Notice(f"{error} Writing has stopped.", error=True))


class _Judge:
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
