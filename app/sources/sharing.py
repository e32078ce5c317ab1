"""One open camera, stream or file for several projects. A camera can be opened only once, and decoding costs time."""

import contextlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from ...core.errors import FewcamError, SourceError
from ...core.pictures.frame import Frame, Frames
from ..addresses import is_url
from ..private import whole_address
from .browser import BrowserSource
from .camera_settings import parse_camera
from .cameras import find_camera
from .source import Source, parse_source


class SharedSources:
    def __init__(self) -> None:
        self._readings: dict[Hashable, _Reading] = {}
        self._lock, self._browser = threading.Lock(), BrowserSource()

    def parse(self, text: str, skip: Callable[[FewcamError], None]) -> Source:
        """As `parse_source`. Whoever opens a camera first decides its settings."""
        source = parse_source(text, skip)
        if isinstance(source, BrowserSource):  # It takes any number of readers as it is.
            return self._browser
        return _Shared(source, lambda: self._frames(_identity(text, source), source))

    def _frames(self, identity: Hashable, source: Source) -> Frames:
        with self._lock:
            if (reading := self._readings.get(identity)) is None or reading.ended:
                reading = self._readings[identity] = _Reading(source.frames())
            reading.readers += 1
        try:
            frame = None
            while frame := reading.after(frame):
                yield frame
        finally:
            with self._lock:
                reading.readers -= 1
                reading.ended |= (was_last := not reading.readers)
            if was_last:
                reading.frames.close()


@dataclass(frozen=True)
class _Shared:
    source: Source
    frames: Callable[[], Frames]

    @property
    def address(self) -> str:
        return self.source.address

    @property
    def title(self) -> str:
        return self.source.title


class _Reading:
    """From one opening to its end. The first reader to want a newer frame reads it, and the others take the same."""

    def __init__(self, frames: Frames) -> None:
        self.frames, self.readers, self.ended = frames, 0, False
        self._newest: Frame | None = None
        self._failure: Exception | None = None
        self._busy, self._changed = False, threading.Condition()

    def after(self, last: Frame | None) -> Frame | None:
        """None at the end. Every reader gets the source's error."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest is not last or not self._busy)
            if self._newest is not last:
                return self._newest
            if self._failure:
                raise self._failure
            if self.ended:
                return None
            self._busy = True
        frame = None
        try:
            return (frame := next(self.frames, None))
        except Exception as error:
            self._failure = error
            raise
        finally:
            with self._changed:
                self._newest, self._busy, self.ended = frame or last, False, frame is None
                self._changed.notify_all()


def _identity(text: str, source: Source) -> Hashable:
    """A camera may be named in several ways. Streams may differ only in the query, which their address leaves out."""
    if text.startswith("camera:"):
        with contextlib.suppress(SourceError):
            camera = find_camera(parse_camera(text).wanted)
            return camera.index, camera.module
        return "camera", parse_camera(text).wanted
    return whole_address(text) if is_url(text) else source.address
