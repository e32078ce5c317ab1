"""Reading a source on a thread of its own, and keeping only the newest frame."""

import collections
import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from ...core.errors import FewcamError
from ...core.pictures.video import Frame, Frames
from ..session.events import Publish, SourceState, reporting_errors
from .source import Source

RETRY_SECONDS = 1.0


class FrameGrabber:
    """Plays a file at its own speed, again and again, and reopens a source that has failed."""

    def __init__(
        self, source: Source, deliver: Callable[[Frame | None], None], opened: Callable[[], None], publish: Publish
    ) -> None:
        """`deliver` gets None when the picture is lost. `opened` is called when it comes."""
        self._source, self._deliver, self._opened, self._publish = source, deliver, opened, publish
        self._stopped = threading.Event()
        self._playing = threading.Event()
        self._playing.set()
        self._handing_over = threading.Lock()
        self._live = False
        self._state = SourceState(source.address, source.title)
        self._thread = threading.Thread(target=self._run, name="grabber", daemon=True)
        deliver(None)
        publish(self._state)
        self._thread.start()

    def pause(self, paused: bool) -> None:
        if paused:
            self._playing.clear()
        else:
            self._playing.set()

    def stop(self) -> None:
        """Nothing is delivered after this, even by a thread that is still stuck in a read."""
        with self._handing_over:
            self._stopped.set()
        self._playing.set()
        self._thread.join(timeout=0.5)  # Long enough for a camera to get its automatic settings back.

    def _run(self) -> None:
        with reporting_errors(self._publish):
            while not self._stopped.is_set():
                try:
                    with contextlib.closing(self._source.frames()) as frames:
                        self._play(frames)
                    self._playing.wait()
                except FewcamError as error:
                    self._hand_over(None, str(error))
                    self._stopped.wait(RETRY_SECONDS)

    def _play(self, frames: Iterator[Frame]) -> None:
        due = time.monotonic()
        for frame in frames:
            if self._playing.is_set() or not self._live:
                self._hand_over(frame, None)
            if frame.seconds:
                due = max(due + frame.seconds, time.monotonic() - frame.seconds)
                self._stopped.wait(due - time.monotonic())
                if not self._playing.is_set():
                    self._playing.wait()
                    due = time.monotonic()
            elif not self._playing.is_set():
                return  # A paused camera is let go. Reading it costs a core's time, and not reading it makes it lag.
            if self._stopped.is_set():
                return

    def _hand_over(self, frame: Frame | None, trouble: str | None) -> None:
        with self._handing_over:
            if self._stopped.is_set():
                return
            if (state := SourceState(self._source.address, self._source.title, trouble)) != self._state:
                self._publish(state)
            if frame and not self._live:
                self._opened()
            self._live, self._state = frame is not None, state
            self._deliver(frame)


def freshest(frames: Iterator[Frame]) -> Frames:
    """For a reader with no window: every frame of a file, but of a camera only the newest each time it asks."""
    first = next(frames)
    if first.seconds:
        yield from itertools.chain([first], frames)
        return
    newest = collections.deque([first], maxlen=1)
    changed, stopped = threading.Event(), threading.Event()

    def read() -> None:
        for frame in itertools.takewhile(lambda _: not stopped.is_set(), frames):
            newest.append(frame)
            changed.set()

    with ThreadPoolExecutor(1, "grabber") as thread:
        reading = thread.submit(read)
        reading.add_done_callback(lambda _: changed.set())
        try:
            while not reading.done() or newest:
                if newest:
                    yield newest.pop()
                else:
                    changed.wait()
                    changed.clear()
            reading.result()
        finally:
            stopped.set()
