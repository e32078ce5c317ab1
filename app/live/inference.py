"""The thread that judges the newest frame."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass

from ...core.arrays import Views
from ...core.backbones.model import Model
from ...core.errors import FewcamError
from ...core.pictures.region import Region
from ...core.pictures.video import Frame
from ...core.recognition.classifier import Classifier
from ...core.recognition.stream import Stream
from .events import Answer, Notice, OutputsChosen, Tell, telling_errors
from .outputs import Outputs

REST_AFTER_ERROR_SECONDS = 1.0


@dataclass(frozen=True)
class Recogniser:
    """All that it takes to judge a frame."""

    model: Model
    crops: int
    classifiers: Mapping[str, Classifier]
    """One for each head, so that they can be compared."""
    head: str


class Inference:
    """Other threads hand it immutable values. It works on the newest of each, so nothing ever queues up."""

    def __init__(self, tell: Tell) -> None:
        self.frame: Frame | None = None
        self.region = Region()
        self.outputs = Outputs()
        self._recogniser: Recogniser | None = None
        self._tell = tell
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
        watcher: _Watcher | None = None
        sent: Frame | None = None
        while self._changed.wait() and not self._stopped.is_set():
            self._changed.clear()
            frame, recogniser = self.frame, self._recogniser
            if frame is None or recogniser is None:
                watcher = None
                continue
            # Frames from before a change of source or model must not be averaged with those after it.
            if watcher is None or self._interrupted.is_set() or not watcher.suits(recogniser):
                self._interrupted.clear()
                watcher = _Watcher(recogniser.model, recogniser.crops)
            with telling_errors(self._tell):
                answer = watcher.judge(frame, self.region, recogniser)
                if self._interrupted.is_set():
                    continue
                self._tell(answer)
                if frame is not sent:
                    sent = frame
                    self._send(answer, frame)
                continue
            self._stopped.wait(REST_AFTER_ERROR_SECONDS)

    def _send(self, answer: Answer, frame: Frame) -> None:
        try:
            self.outputs.send(answer.prediction, frame)
        except FewcamError as error:
            self.outputs = Outputs()
            self._tell(OutputsChosen(()))
            self._tell(Notice(f"{error} Writing has stopped.", error=True))


class _Watcher:
    """One model's memory of one unbroken run of frames."""

    def __init__(self, model: Model, crops: int) -> None:
        self._model, self._crops = model, crops
        self._stream = Stream(crops, one_crop_a_frame=model.on_cpu)
        self._frame: Frame | None = None
        self._region: Region | None = None
        self._recent: Views = ()
        self._embedding_seconds = 0.0

    def suits(self, recogniser: Recogniser) -> bool:
        return recogniser.model is self._model and recogniser.crops == self._crops

    def judge(self, frame: Frame, region: Region, recogniser: Recogniser) -> Answer:
        started = time.perf_counter()
        if frame is not self._frame or region != self._region:
            # The same frame again is a paused one under a moved region: no later frame will bring its other crops.
            crops = self._stream.next_crops(still=frame.still or frame is self._frame)
            self._recent = self._stream.add(self._model.embed(frame.within(region), crops))
            self._frame, self._region = frame, region
            self._embedding_seconds = time.perf_counter() - started
            started = time.perf_counter()
        predictions = {name: classifier.predict(self._recent) for name, classifier in recogniser.classifiers.items()}
        weights = tuple(zip(self._model.titles, recogniser.classifiers["fusion"].view_weights, strict=False))
        seconds = self._embedding_seconds + time.perf_counter() - started
        return Answer(predictions, recogniser.head, weights, 1000 * seconds)
