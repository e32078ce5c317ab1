"""The thread that judges the newest frame."""

import threading
from collections.abc import Callable

from ...core.pictures.region import Region
from ...core.pictures.video import Frame
from ..outputs.hub import Outputs
from .events import Publish, reporting_errors
from .judge import Judge
from .recogniser import Recogniser, Sighting

REST_AFTER_ERROR_SECONDS = 1.0


class Inference:
    """Other threads hand it immutable values. It works on the newest of each, so nothing ever queues up."""

    def __init__(self, sighted: Callable[[Sighting], None], publish: Publish) -> None:
        self.frame: Frame | None = None
        self.sighting: Sighting | None = None
        """The last frame that was judged."""
        self.region = Region()
        self.outputs = Outputs(publish)
        self._recogniser: Recogniser | None = None
        self._sighted, self._publish = sighted, publish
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
        judge: Judge | None = None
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
                judge = Judge(recogniser)
            with reporting_errors(self._publish):
                answer, self.sighting = judge.judge(frame, self.region, recogniser)
                if self._interrupted.is_set():
                    continue
                self._publish(answer)
                if frame is not sent:
                    sent = frame
                    self.outputs.send(frame, answer.prediction, recogniser.classifier, self.sighting.alone)
                    self._sighted(self.sighting)
                continue
            self._stopped.wait(REST_AFTER_ERROR_SECONDS)
