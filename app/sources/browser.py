"""The camera of a device that has fewcam's page open."""

import itertools
import threading
import time

from ...core.arrays import Picture
from ...core.errors import SourceError
from ...core.pictures.frame import Frame, Frames

LOST_SECONDS = 2.0
_NOBODY = "No device is sending its camera. Open the link from fewcam serve or File > Share on one, with its camera on."


class BrowserSource:
    """Of several devices, the first leads. When it stops, the next one that sends a frame takes its place."""

    address, title = "browser", "a browser's camera"

    def __init__(self) -> None:
        self._news, self._count = threading.Condition(), itertools.count()
        self._leader: str | None = None
        self._newest: Frame | None = None

    def offer(self, device: str, pixels: Picture) -> Frame | None:
        """Any thread may call it. Returns the frame, if that device leads."""
        with self._news:
            if device != self._leader and self._fresh():
                return None
            self._leader, self._newest = device, Frame(pixels, self.address, next(self._count))
            self._news.notify_all()
            return self._newest

    def frames(self) -> Frames:
        frame = None
        while True:
            with self._news:
                if self._fresh() is None or self._newest is frame:
                    self._news.wait(LOST_SECONDS)
                last, frame = frame, self._fresh()
            if frame is None or frame is last:
                raise SourceError(_NOBODY)
            yield frame

    def _fresh(self) -> Frame | None:
        return self._newest if self._newest and time.monotonic() < self._newest.taken + LOST_SECONDS else None
