"""The frame loop: from the source's newest frame to a result, and on to the subscribers and the outputs."""

import contextlib
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...core.arrays import Picture
from ...core.passages.counter import PassageCounter
from ...core.pictures.frame import Frame
from ...core.pictures.region import Region
from ...core.tasks.interface import CountingStream, FittedTask, TaskStream
from ...core.tasks.result import FrameResult
from ..notices import Notice, report_error, user_error
from ..outputs.hub import Outputs
from ..sources.grabber import FrameGrabber, SourceState
from ..sources.source import Source
from .action_runner import ActionRunner
from .events import Answer, NewFrame, ObjectPassed, Publish, TallyChanged

IDLE_SECONDS = 1.0
"""Between looks for expired requests while no frame comes, and after an error."""


@dataclass(frozen=True, eq=False)
class ProcessedFrame:
    frame: Frame
    region: Region
    result: FrameResult
    fitted: FittedTask

    @property
    def picture(self) -> Picture:
        return self.frame.within(self.region)


class InferenceLoop:
    """Other threads hand it immutable values. It works on the newest of each, so nothing ever queues up."""

    def __init__(self, publish: Publish, observe: Callable[[ProcessedFrame], None]) -> None:
        self.frame: Frame | None = None
        self.processed: ProcessedFrame | None = None
        self.outputs, self.actions = Outputs(publish), ActionRunner(publish)
        self.counting_for: set[str] = set()
        """Who, besides the outputs, wants one answer for each object. It costs some time at each."""
        self._passages: PassageCounter | None = None
        self._tally = Counter[int]()
        self._publish, self._observe = publish, observe
        self._region = Region()
        self._fitted: FittedTask | None = None
        self._grabber: FrameGrabber | None = None
        self._frames_left = math.inf
        self._sent: Frame | None = None
        self._held: Frame | None = None
        self._milliseconds, self._was_lost = 0.0, False
        self._note: str | None = None
        self._lock, self._may_run = threading.Condition(), threading.Event()
        self._may_run.set()
        self._changed = self._interrupted = self._resetting = self._stopped = False
        self._thread = threading.Thread(target=self._run, name="inference", daemon=True)
        self._thread.start()

    def open(self, source: Source, *, once: bool = False, max_frames: int | None = None) -> FrameGrabber:
        """In place of the present source."""
        self.close_source()
        self._frames_left = max_frames or math.inf
        self._grabber = FrameGrabber(source, self, once=once)
        self._grabber.start()
        return self._grabber

    def close_source(self) -> None:
        if self._grabber:
            self._grabber.stop()

    def pause(self, paused: bool) -> None:
        self.actions.suspend_keys("paused", paused)
        if self._grabber:
            self._grabber.pause(paused)

    def hold(self, frame: Frame | None) -> None:
        with self._lock:
            self._held = frame
            self._wake()

    @contextlib.contextmanager
    def giving_way(self) -> Iterator[None]:
        """No frame is begun meanwhile, unless this takes over a second."""
        self._may_run.clear()
        try:
            yield
        finally:
            self._may_run.set()

    def reset_counts(self) -> None:
        """The tally, and the crossings of a line."""
        with self._lock:
            self._tally, self._resetting = Counter(), True
            self._wake()
        self._publish(TallyChanged())

    def set_region(self, region: Region) -> None:
        with self._lock:
            self._region = region
            self._wake()

    def set_fitted(self, fitted: FittedTask | None) -> None:
        with self._lock:
            self._fitted = fitted
            self._wake(interrupt=fitted is None)

    def stop(self) -> None:
        self.close_source()
        with self._lock:
            self._stopped = True
            self._wake()
        self._thread.join()
        self.actions.close()

    def put_frame(self, frame: Frame | None) -> None:
        with self._lock:
            self.frame = frame
            self._wake(interrupt=frame is None)
        if frame is None or self._was_lost:
            self._was_lost = frame is None
            self.actions.suspend_keys("no picture", frame is None)
        self._publish(NewFrame())

    def put_state(self, state: SourceState) -> None:
        if state.trouble:
            self.outputs.lose(state.address)
        self._publish(state)

    def wait_until_processed(self) -> None:
        with self._lock:
            self._lock.wait_for(lambda: self.frame is None or self.frame is self._sent)

    def _wake(self, *, interrupt: bool = False) -> None:
        self._changed, self._interrupted = True, self._interrupted or interrupt
        self._lock.notify_all()

    def _run(self) -> None:
        stream: TaskStream | None = None
        while not self._stopped:
            self.outputs.expire_requests()
            self._may_run.wait(IDLE_SECONDS)
            with self._lock:
                if not self._lock.wait_for(lambda: self._changed, IDLE_SECONDS):
                    continue
                if self._interrupted:  # Frames from before a change of source must not be averaged with later ones.
                    stream = self.processed = self._passages = None
                if self._resetting and isinstance(stream, CountingStream):
                    stream.reset_counts()
                self._changed = self._interrupted = self._resetting = False
                frame, region, fitted, grabber = self.frame, self._region, self._fitted, self._grabber
                held = self._held
            try:
                if held and fitted:
                    self._publish(Answer(fitted.predict(held, Region()), self._milliseconds, held))
                elif frame and fitted and grabber:
                    stream = fitted.open_stream(stream)
                    self._process(frame, region, fitted, stream, grabber)
            except Exception as error:
                self._fail(error, grabber)

    def _process(
        self, frame: Frame, region: Region, fitted: FittedTask, stream: TaskStream, grabber: FrameGrabber
    ) -> None:
        started, is_new = time.perf_counter(), frame is not self._sent
        result = stream.update(frame, region)
        if self._interrupted:
            return
        if is_new:
            self._milliseconds = 1000 * (time.perf_counter() - started)
            self.outputs.send(frame, result, lambda: fitted.predict(frame, region))
            self.actions.observe(frame, result)
        self.processed = ProcessedFrame(frame, region, result, fitted)
        if result.note != self._note:
            self._note = result.note
            self._publish(Notice(result.note or "", transient=not result.note, about="the frames"))
        self._publish(Answer(result, self._milliseconds))
        if is_new:
            self._count_objects(self.processed)
            self._observe(self.processed)
            self._frames_left -= 1
            if not self._frames_left:
                grabber.stop()
            with self._lock:
                self._sent = frame
                self._lock.notify_all()

    def _count_objects(self, now: ProcessedFrame) -> None:
        if not (self.counting_for or self.outputs.takes_objects):
            self._passages = None
            return
        self._passages = self._passages or PassageCounter()
        for result in self._passages.update(now.frame, now.region, now.result, now.fitted):
            self.outputs.send_object(result)
            self._tally[result.class_number] += 1
            self._publish(ObjectPassed(result))
            self._publish(TallyChanged(tuple(sorted(self._tally.items()))))

    def _fail(self, error: Exception, grabber: FrameGrabber | None) -> None:
        if grabber and grabber.once:
            grabber.stop(user_error(error))
        else:
            report_error(self._publish, error)
            with self._lock:
                self._lock.wait_for(lambda: self._stopped, IDLE_SECONDS)
