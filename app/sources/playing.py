"""A source's frames, for a loop that takes them at its own pace."""

import threading
from collections.abc import Generator
from concurrent.futures import Future

from ...core.pictures.frame import Frame
from .grabber import FrameGrabber, SourceState
from .source import Source

POLL_SECONDS = 0.1
"""On Windows, Ctrl+C cannot interrupt a wait that has no time-out."""


class _Newest:
    """A grabber's sink."""

    def __init__(self) -> None:
        self._waiting: dict[type, Frame | SourceState] = {}
        self._news, self._closed = threading.Condition(), False

    def put_frame(self, frame: Frame | None) -> None:
        if frame:
            self._put(frame)

    def put_state(self, state: SourceState) -> None:
        if state.trouble:
            self._put(state)

    def wait_until_processed(self) -> None:
        with self._news:
            self._news.wait_for(lambda: self._closed or not self._waiting)

    def take(self, finished: Future[None]) -> Frame | SourceState | None:
        with self._news:
            while not (self._waiting or finished.done()):
                self._news.wait(POLL_SECONDS)
            self._news.notify_all()
            return self._waiting.pop(next(iter(self._waiting))) if self._waiting else None

    def close(self) -> None:
        with self._news:
            self._closed = True
            self._news.notify_all()

    def _put(self, news: Frame | SourceState) -> None:
        with self._news:
            self._waiting.pop(type(news), None)  # So that they stay in the order of their arrival.
            self._waiting[type(news)] = news
            self._news.notify_all()


def played(source: Source) -> Generator[Frame | SourceState, None, None]:
    """Every frame of a file, or the newest of a camera. A camera that drops out gives its state, and is reopened."""
    grabber = FrameGrabber(source, newest := _Newest(), once=True)
    grabber.finished.add_done_callback(lambda _: newest.close())
    grabber.start()
    try:
        while news := newest.take(grabber.finished):
            yield news
        grabber.finished.result()
    finally:
        newest.close()
        grabber.stop()
