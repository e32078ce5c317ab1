"""Recording one take: for as long as a key is held, or for a fixed time after a tap or a countdown."""

import math
import time
from collections.abc import Callable

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from ...core.pictures.clip import MAX_SECONDS, Clip
from ...core.pictures.frame import Frame
from ...core.pictures.region import Region

TIMED_SECONDS = 4
TAP_SECONDS = 0.3
TAIL_SECONDS = 0.2
"""After the key is let go, since the camera's pictures come late."""


class Recorder(QObject):
    recorded = pyqtSignal(int, object)
    """The class's number, and the clip."""
    missed = pyqtSignal()
    captioned = pyqtSignal(str)
    """What to tell the person before the camera, or nothing once it is over."""

    def __init__(self, on_screen: Callable[[], Frame | None], region: Callable[[], Region], parent: QObject) -> None:
        super().__init__(parent)
        self._on_screen, self._region = on_screen, region
        self._number, self._clip, self._timed = 0, Clip(), False
        self._first: Frame | None = None
        self._started = 0.0
        self._let_go: float | None = None
        self._timer = QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    @property
    def runs_by_itself(self) -> bool:
        return self.running and (self._timed or self._is_tap)

    def start(self, number: int, *, timed: bool) -> None:
        self._number, self._clip, self._first = number, Clip(), None
        self._started, self._let_go, self._timed = time.monotonic(), None, timed
        self._timer.start(15)
        self._tick()

    def set_held(self, held: bool) -> None:
        self._let_go = None if held else self._let_go or time.monotonic()

    def finish(self) -> None:
        clip, running = self._clip, self.running
        self.cancel()
        if running and clip.seconds:
            self.recorded.emit(self._number, clip)
        elif running:
            self.missed.emit()

    def cancel(self) -> None:
        self._timer.stop()
        self._clip, self._first = Clip(), None
        self.captioned.emit("")

    @property
    def _is_tap(self) -> bool:
        return self._let_go is not None and self._let_go < self._started + TAP_SECONDS

    def _tick(self) -> None:
        if self.runs_by_itself:
            until = self._started + TIMED_SECONDS
        else:
            until = min(self._started + MAX_SECONDS - 1, (self._let_go or math.inf) + TAIL_SECONDS)
        if (frame := self._on_screen()) is None or (left := until - time.monotonic()) <= 0:
            return self.finish()
        if frame.taken >= self._started - TAP_SECONDS:  # A paused picture is long past.
            self._first = self._first or frame
            self._clip = self._clip.extended(frame.within(self._region()), frame.taken - self._first.taken)
        self.captioned.emit(f"● Move now! {math.ceil(left)}" if self.runs_by_itself else "● Move, and then let go")
