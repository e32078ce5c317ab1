"""Answers for a camera that is not the session's own."""

import time
from dataclasses import replace

from ...core.pictures.frame import Frame
from ...core.pipeline import Pipeline, ProcessedFrame
from .action_runner import ActionRunner
from .events import Answer, Event
from .inference import InferenceLoop


class Guest:
    """It has its own smoothing, tracks and counts. It reaches no output and no history, and presses no key."""

    def __init__(self, inference: InferenceLoop) -> None:
        self._inference = inference
        self._followed: Pipeline | None = None
        self._events: list[Event] = []

    def answer(self, frame: Frame) -> tuple[ProcessedFrame | None, list[Event]]:
        """Runs on the caller's thread. There is no answer until the model is loaded."""
        pipeline, fitted, watch = self._inference.question
        if fitted is None:
            return None, []
        if pipeline is not self._followed:  # Another project or task.
            self._followed, self._pipeline = pipeline, Pipeline(pipeline.form)
            self._actions = ActionRunner(self._events.append)
        self._actions.imitate(self._inference.actions)
        self._events.clear()
        started = time.perf_counter()
        processed = self._pipeline.update(frame, fitted, replace(watch, objects=self._actions.takes_objects))
        self._actions.observe(processed)
        for event in processed.events:
            self._actions.handle(event, frame)
        answer = Answer(processed.result, 1000 * (time.perf_counter() - started))
        return processed, [answer, *processed.events, *self._events]
