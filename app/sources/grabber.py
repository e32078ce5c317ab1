"""Reading a source on a thread of its own, so that a slow model drops frames and never falls behind."""

import contextlib
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from ...core.errors import FewcamError, SourceError
from ...core.pictures.frame import Frame
from ..notices import user_error
from .source import Source

RETRY_SECONDS = 1.0


@dataclass(frozen=True)
class SourceState:
    address: str
    title: str
    trouble: str | None = None
    live: bool = False
    """Whether it is giving frames."""


class FrameSink(Protocol):
    def put_frame(self, frame: Frame | None) -> None:
        """None means that the picture is lost."""
        ...

    def put_state(self, state: SourceState) -> None: ...

    def wait_until_processed(self) -> None: ...


class FrameGrabber:
    """Plays a file at its own speed, again and again, and reopens a source that has failed.

    With `once`, a file is played a single time, as fast as its frames are processed and with none dropped. Only a
    camera that has given frames is then reopened, since one that never has is a mistake.
    """

    def __init__(self, source: Source, sink: FrameSink, *, once: bool = False) -> None:
        self.source, self.once = source, once
        self.opened: Future[None] = Future()
        self.finished: Future[None] = Future()
        self._sink = sink
        self._stopped, self._playing = threading.Event(), threading.Event()
        self._delivering = threading.Lock()
        self._state = SourceState(source.address, source.title)
        self._thread = threading.Thread(target=self._run, name="grabber", daemon=True)

    def start(self) -> None:
        self._playing.set()
        self._sink.put_state(self._state)
        self._thread.start()

    def pause(self, paused: bool) -> None:
        if paused:
            self._playing.clear()
        else:
            self._playing.set()

    def stop(self, error: FewcamError | None = None) -> None:
        """Nothing is delivered after this, even by a thread that is still stuck in a read."""
        with self._delivering:
            if self._stopped.is_set():
                return
            self._stopped.set()
            self._sink.put_frame(None)
        self._playing.set()
        if threading.current_thread() is not self._thread:
            self._thread.join(timeout=0.5)  # Long enough for a camera to get its automatic settings back.
        if error:
            self.finished.set_exception(error)
        else:
            self.finished.set_result(None)

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                with contextlib.closing(self.source.frames()) as frames:
                    self._play(frames)
                if self.once:
                    self._drain()
                    self.stop()
                self._playing.wait()
            except Exception as error:
                if self.once:
                    self._sink.wait_until_processed()
                if self.once and not (self.opened.done() and isinstance(error, SourceError)):
                    self._drain()
                    self.stop(user_error(error))
                else:
                    self._deliver(None, str(user_error(error)))
                self._stopped.wait(RETRY_SECONDS)

    def _drain(self) -> None:
        """The sink may have more to say once it knows that the last frame was the last."""
        self._sink.wait_until_processed()
        with self._delivering:
            if not self._stopped.is_set():
                self._sink.put_frame(None)
        self._sink.wait_until_processed()

    def _play(self, frames: Iterator[Frame]) -> None:
        due = time.monotonic()
        for frame in frames:
            if self.once and (frame.seconds or frame.still):
                self._sink.wait_until_processed()  # This frame was decoded while the last one was processed.
            if self._playing.is_set() or not self._state.live:
                self._deliver(frame)
            if frame.seconds and not self.once:
                due = max(due + frame.seconds, time.monotonic() - frame.seconds)
                self._stopped.wait(due - time.monotonic())
                if not self._playing.is_set():
                    self._playing.wait()
                    due = time.monotonic()
            elif not (self._playing.is_set() or self.once):
                return  # A paused camera is let go. Reading it costs a core's time, and not reading it makes it lag.
            if self._stopped.is_set():
                return

    def _deliver(self, frame: Frame | None, trouble: str | None = None) -> None:
        with self._delivering:
            if self._stopped.is_set():
                return
            if (state := SourceState(self.source.address, self.source.title, trouble, bool(frame))) != self._state:
                self._state = state
                self._sink.put_state(state)
            self._sink.put_frame(frame)
        if frame and not self.opened.done():
            self.opened.set_result(None)
