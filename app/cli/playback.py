"""Playing the inputs of `predict` through a session, and bringing the results to the main thread."""

import contextlib
import queue
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from ...core.errors import Cancelled, PictureError, SourceError, UsageError
from ...core.events.kinds import ObjectPassed
from ...core.heads.base import BaseHead
from ...core.pictures.folders import is_video
from ...core.pictures.frame import Frame
from ...core.progress import Progress, Report
from ...core.workflow.fitting import FitContext, FittedProject, Overrides
from ..notices import Notice
from ..session import commands, events
from ..session.session import Session
from ..sources.cameras import ask_permission
from ..sources.grabber import SourceState
from ..sources.source import Source, file_sources, is_path, parse_source, read_ahead
from .console import Skipped, say

Outcome = events.Answer | ObjectPassed

POLL_SECONDS = 0.2
"""On Windows, Ctrl+C cannot interrupt a wait that has no time-out."""


class Playback:
    """Each picture is classified on its own, and each video or camera as one stream."""

    def __init__(self, inputs: Sequence[str], skip: Skipped) -> None:
        """A wrongly written source is refused here, before anything slow has started."""
        self._inputs = [Path(text) if is_path(text) else parse_source(text, skip) for text in inputs]
        self._skip, self._position = skip, 0
        self._results: queue.SimpleQueue[Outcome | None] = queue.SimpleQueue()
        self._printed = threading.Semaphore(0)
        """The session waits for this, so that results do not pile up behind a slow reader of the output."""
        self._lost = self._closed = False

    @property
    def only_streams_left(self) -> bool:
        """They have no end of their own, so stopping now leaves nothing undone."""
        return not any(isinstance(given, Path) for given in self._inputs[self._position :])

    def cancellable(self, report: Report) -> Report:
        def checked(progress: Progress) -> None:
            if self._closed:
                raise Cancelled
            report(progress)

        return checked

    def fit(self, session: Session, overrides: Overrides, context: FitContext, head: BaseHead) -> FittedProject:
        done = session.submit(commands.fit_once, overrides, context, head)
        list(self._results_until(done))
        return done.result()

    def check_only_stills(self) -> None:
        for given in self._inputs:
            if not isinstance(given, Path) or (is_video(given) and not given.is_dir()):
                name = given if isinstance(given, Path) else given.address
                raise UsageError(f"--together is for pictures and folders of them, and {name} is a stream.")

    def stills(self, report: Report) -> Iterator[Frame]:
        """Every picture, ahead of its turn. One that cannot be read is reported when its turn comes."""
        paths = [given for given in self._inputs if isinstance(given, Path)]
        sources = [source for path in paths for source in file_sources(path, lambda error: None)]
        for done, source in enumerate(read_ahead(sources)):
            report(Progress("Looking at all the pictures", done, len(sources)))
            with contextlib.suppress(PictureError, SourceError):
                yield from source.frames()

    def results(self, session: Session, max_frames: int | None) -> Iterator[Outcome]:
        for position, given in enumerate(self._inputs):
            self._position = position
            for source in read_ahead(file_sources(given, self._skip)) if isinstance(given, Path) else [given]:
                yield from self._play(session, source, max_frames)

    def handle(self, event: events.Event) -> None:
        """The session's subscriber."""
        match event:
            case events.Answer() | ObjectPassed() if not self._closed:
                self._results.put(event)
                self._printed.acquire()
            case Notice(text) if text:
                say(text)
            case SourceState(trouble=str() as trouble) if not self._lost:
                self._lost = True
                say(f"{trouble} Trying again every second.")
            case SourceState(title=title, live=True) if self._lost:
                self._lost = False
                say(f"{title} is back.")

    def close(self) -> None:
        self._closed = True
        self._printed.release()

    def _play(self, session: Session, source: Source, max_frames: int | None) -> Iterator[Outcome]:
        if source.address.startswith("camera:"):
            ask_permission()
        done = session.submit(commands.play, source, max_frames)
        yield from self._results_until(done)
        try:
            done.result()
        except (PictureError, SourceError) as error:
            if isinstance(error, SourceError):
                session.lose(source.address)
            self._skip(error)

    def _results_until(self, done: Future[Any]) -> Iterator[Outcome]:
        done.add_done_callback(lambda _: self._results.put(None))
        while True:
            with contextlib.suppress(queue.Empty):
                if (result := self._results.get(timeout=POLL_SECONDS)) is None:
                    return
                yield result
                self._printed.release()
