"""When shots are taken: a tap, a hold, or a countdown. Where shots are clips, it runs the recorder instead."""

from collections.abc import Callable

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from ...core.pictures.frame import Frame
from ...core.project.file import Burst
from .recorder import Recorder

HOLD_AFTER_MS = 400
"""Longer than a slow tap."""
REPEAT_MS = 200


class Shutter(QObject):
    fired = pyqtSignal(int, object, object)
    """The class's number, the frame and the burst."""
    missed = pyqtSignal()
    counting = pyqtSignal(int)
    """Seconds left, or 0 when the countdown is over."""

    def __init__(self, on_screen: Callable[[], Frame | None], recorder: Recorder, parent: QObject) -> None:
        super().__init__(parent)
        self.countdown = 0
        self.recorder, self.takes_clips = recorder, False
        self._on_screen = on_screen
        self._number = 0
        self._burst = Burst("key")
        self._last: Frame | None = None
        self._seconds_left = 0
        self._held = False
        self._hold, self._clock = QTimer(self), QTimer(self)
        self._hold.setTimerType(Qt.TimerType.PreciseTimer)
        self._hold.timeout.connect(self._repeat)
        self._clock.timeout.connect(lambda: self._count(self._seconds_left - 1))

    @property
    def counting_down(self) -> bool:
        """Or recording, which Escape cancels too."""
        return self._clock.isActive() or self.recorder.running

    def press(self, number: int) -> None:
        only_stops = self.recorder.runs_by_itself
        self.recorder.finish()
        self.cancel()
        if only_stops:
            return
        self._number, self._burst, self._held = number, Burst("key"), True
        if self.countdown > 0:
            self._clock.start(1000)
            self._count(self.countdown)
        elif self.takes_clips:
            self.recorder.start(number, timed=False)
        else:
            self._hold.start(HOLD_AFTER_MS)
            self._fire()

    def release(self, number: int | None = None) -> None:
        """Letting go of an earlier key does not end a later key's hold."""
        if number in (None, self._number):
            self._held = False
            self.recorder.set_held(False)

    def still_held(self) -> None:
        """Take back a release that turned out to be part of the keyboard's auto-repeat."""
        self.recorder.set_held(True)
        if self._last and not self.countdown:
            self._held = True
            if not self._hold.isActive():
                self._hold.start(0)

    def tap(self, number: int) -> None:
        self.press(number)
        self.release()

    def cancel(self) -> None:
        self._last = None
        self.recorder.cancel()
        self._hold.stop()
        self._clock.stop()
        self.counting.emit(0)

    def _repeat(self) -> None:
        if self._held:
            self._hold.setInterval(REPEAT_MS)
            self._fire()
        else:
            self._hold.stop()

    def _count(self, seconds_left: int) -> None:
        self._seconds_left = seconds_left
        self.counting.emit(seconds_left)
        if seconds_left == 0:
            self._clock.stop()
            if self.takes_clips:
                self.recorder.start(self._number, timed=True)
            else:
                self._fire()

    def _fire(self) -> None:
        frame = self._on_screen()
        if frame is None:
            self._hold.stop()
            self.missed.emit()
        elif frame is not self._last:  # Holding on a paused picture would only copy it.
            self._last = frame
            self.fired.emit(self._number, frame, self._burst)
