"""The frame loop: from the source's newest frame to a result, and on to the subscribers and the outputs."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ...core.boxes import Corners
from ...core.events.kinds import ObjectPassed
from ...core.pictures.frame import Frame
from ...core.pictures.region import Region
from ...core.pipeline import Pipeline, ProcessedFrame, Watch
from ...core.results import Form, Result
from ...core.tasks.interface import FittedTask
from ..notices import Notice, report_error, user_error
from ..outputs.history import Recorder
from ..outputs.hub import Outputs
from ..sources.grabber import FrameGrabber, SourceState
from ..sources.source import Source
from .action_runner import ActionRunner
from .events import Answer, NewFrame, Publish, TallyChanged

IDLE_SECONDS = 1.0
"""Between looks for expired requests while no frame comes, and after an error."""


class InferenceLoop:
    """Other threads hand it immutable values. It works on the newest of each, so nothing ever queues up."""

    def __init__(self, publish: Publish, observe: Callable[[ProcessedFrame], None]) -> None:
        self.frame: Frame | None = None
        self.processed: ProcessedFrame | None = None
        self.outputs, self.actions = Outputs(publish), ActionRunner(publish)
        self.recorder: Recorder | None = None
        self._counts_objects = False
        self.counting_for: set[str] = set()
        """Who, besides the outputs, wants one answer for each object. It costs some time at each."""
        self._pipeline, self._watch = Pipeline(Form()), Watch()
        self._publish, self._observe = publish, observe
        self._fitted: FittedTask | None = None
        self._grabber: FrameGrabber | None = None
        self._frames_left = math.inf
        self._sent: Frame | None = None
        self._held: Frame | None = None
        self._milliseconds, self._was_lost = 0.0, False
        self._note: str | None = None
        self._lock, self._may_run = threading.Condition(), threading.Event()
        self._may_run.set()
        self._changed = self._interrupted = self._finishing = self._stopped = False
        self._thread = threading.Thread(target=self._run, name="inference", daemon=True)
        self._thread.start()

    @property
    def source(self) -> Source | None:
        return self._grabber and self._grabber.source

    @property
    def question(self) -> tuple[Pipeline, FittedTask | None, Watch]:
        """What frames are answered with just now."""
        with self._lock:
            return self._pipeline, self._fitted, self._watch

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

    def begin(self, form: Form, region: Region, line: Corners | None = None) -> None:
        """For another project or task. Nothing is answered until `set_fitted`."""
        with self._lock:
            self._pipeline, self._watch, self._fitted = Pipeline(form), Watch(region, line), None
            self._wake(interrupt=True)
        self._publish(TallyChanged())

    def reset_counts(self) -> None:
        """The tally, and the crossings of a line."""
        with self._lock:
            self._pipeline.counts.reset()
            self._wake()
        self._publish(TallyChanged())

    def watch(self, **changes: Any) -> None:
        """Another `region`, `line`, `zones` or `hold`."""
        with self._lock:
            if (watch := replace(self._watch, **changes)) != self._watch:
                self._watch = watch
                self._wake()

    def set_fitted(self, fitted: FittedTask) -> None:
        with self._lock:
            self._fitted = fitted
            self._wake()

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
            self.lose(state.address)
        self._publish(state)

    def lose(self, source: str) -> None:
        self.outputs.lose(self._pipeline.lost(source, self._watch.zones))

    def wait_until_processed(self) -> None:
        def is_done() -> bool:
            waiting = self._interrupted or self._finishing if self.frame is None else self.frame is not self._sent
            return self._stopped or not waiting

        with self._lock:
            self._lock.wait_for(is_done)

    def _wake(self, *, interrupt: bool = False) -> None:
        self._changed, self._interrupted = True, self._interrupted or interrupt
        self._lock.notify_all()

    def _run(self) -> None:
        while not self._stopped:
            self.outputs.expire_requests()
            self._may_run.wait(IDLE_SECONDS)
            with self._lock:
                if not self._lock.wait_for(lambda: self._changed, IDLE_SECONDS):
                    continue
                self._finishing, self._changed, self._interrupted = self._interrupted, False, False
                frame, held, fitted, grabber = self.frame, self._held, self._fitted, self._grabber
                pipeline, watch = self._pipeline, self._watch
            try:
                if self._finishing:
                    self._finish(pipeline)
                if held and fitted:
                    self._publish(Answer(fitted.predict(held, Region()), self._milliseconds, held))
                elif frame and fitted and grabber:
                    wanted = bool(self.counting_for) or self.outputs.takes_objects or self.actions.takes_objects
                    self._counts_objects = wanted = wanted or bool((kept := self.recorder) and kept.takes_objects)
                    self._process(pipeline, frame, fitted, replace(watch, objects=wanted), grabber)
            except Exception as error:
                self._fail(error, grabber)

    def _process(
        self, pipeline: Pipeline, frame: Frame, fitted: FittedTask, watch: Watch, grabber: FrameGrabber
    ) -> None:
        started, is_new = time.perf_counter(), frame is not self._sent
        processed = pipeline.update(frame, fitted, watch)
        if self._interrupted:  # The answer is out of date, but what has been counted must be told.
            return self._tell(pipeline, processed)
        self.processed, result = processed, processed.result
        if is_new:
            self._milliseconds = 1000 * (time.perf_counter() - started)
            self.outputs.send(frame, result, lambda: pipeline.predict(frame, fitted, watch))
            self.actions.observe(processed)
        if (note := result.note or self._why_no_objects(result)) != self._note:
            self._note = note
            self._publish(Notice(note or "", transient=not note, about="the frames"))
        self._publish(Answer(result, self._milliseconds))
        self._tell(pipeline, processed)
        if is_new:
            self._observe(processed)
            self._frames_left -= 1
            if not self._frames_left:
                self._finish(pipeline)
                grabber.stop()
            with self._lock:
                self._sent = frame
                self._lock.notify_all()

    def _why_no_objects(self, result: Result) -> str | None:
        is_wanted = self.outputs.takes_objects or self.actions.takes_objects
        if is_wanted and result.zones and not result.prediction.form.counts_objects:
            return "Zones have states, so nothing is sent or done once for each object. Send changes instead."
        return None

    def _finish(self, pipeline: Pipeline) -> None:
        try:
            if last := pipeline.finish():
                self._tell(pipeline, last)
        finally:
            with self._lock:
                self.processed, self._finishing = None, False
                self._lock.notify_all()

    def _tell(self, pipeline: Pipeline, processed: ProcessedFrame) -> None:
        """Every subscriber hears the same events, unless they are those of a project that has been closed."""
        if (recorder := self.recorder) and pipeline is self._pipeline:
            recorder.observe(processed, self._counts_objects)
        for event in processed.events if pipeline is self._pipeline else ():
            self.outputs.handle(event)
            self.actions.handle(event, processed.frame)
            self._publish(event)
            if isinstance(event, ObjectPassed):
                self._publish(TallyChanged(tuple(sorted(pipeline.counts.passed.items()))))

    def _fail(self, error: Exception, grabber: FrameGrabber | None) -> None:
        if grabber and grabber.once:
            grabber.stop(user_error(error))
        else:
            report_error(self._publish, error)
            with self._lock:
                self._lock.wait_for(lambda: self._stopped, IDLE_SECONDS)
