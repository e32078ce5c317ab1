"""The keys that capture. They cannot be menu shortcuts, which tell of no release."""

import sys
from collections.abc import Callable

from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtGui import QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMenuBar, QWidget

from .insight.lists import PaneList
from .key_repeats import KeyRepeats
from .shutter import Shutter

_KEY_EVENTS = frozenset({QEvent.Type.KeyPress, QEvent.Type.KeyRelease, QEvent.Type.ShortcutOverride})
_CHORDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)

# The system's codes for the ten keys above the letters, from left to right.
_TOP_ROW = {"win32": range(2, 12), "darwin": (18, 19, 20, 21, 23, 22, 26, 28, 25, 29)}.get(sys.platform, range(10, 20))


def number_of(event: QKeyEvent) -> int | None:
    """The class that a digit key stands for. On a French keyboard, the top row counts without Shift too."""
    if Qt.Key.Key_0 <= event.key() <= Qt.Key.Key_9:
        return event.key() - Qt.Key.Key_0 or 10
    code = event.nativeVirtualKey() if sys.platform == "darwin" else event.nativeScanCode()
    shifted = event.type() == QEvent.Type.KeyPress and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
    return _TOP_ROW.index(code) + 1 if code in _TOP_ROW and not shifted else None


class CaptureKeys(QObject):
    """Filters the application's events, so that the keys work whichever part of the window has the focus."""

    def __init__(
        self, window: QWidget, shutter: Shutter, selected: Callable[[], int], intercept: Callable[[int | None], bool]
    ) -> None:
        """`intercept` gets the class's number first, or None for Enter, and says whether it has used the key."""
        super().__init__(window)
        self._window, self._shutter, self._selected = window, shutter, selected
        self._intercept = intercept
        self.is_echo: Callable[[], bool] = lambda: False
        """Whether a key that comes now may have been pressed by an action."""
        self._repeats = KeyRepeats()
        self._capturing = False
        """Whether the key that was pressed last went to the shutter."""

    def eventFilter(self, a0: QObject | None, a1: QEvent | None) -> bool:
        if a1 is None or a1.type() not in _KEY_EVENTS or not isinstance(a1, QKeyEvent) or not isinstance(a0, QWidget):
            return False
        if a1.type() != QEvent.Type.KeyRelease and self.is_echo():
            a1.accept()  # So that it is no shortcut either.
            return True
        if a1.type() == QEvent.Type.KeyRelease:
            self._released(a1)
            return False
        repeat = self._repeats.is_repeat(a1)
        self._capturing &= repeat
        typing = QApplication.activePopupWidget() or isinstance(QApplication.focusWidget(), QLineEdit | QMenuBar)
        if typing or a0.window() is not self._window:
            return False
        if a1.type() == QEvent.Type.KeyPress:
            return self._pressed(a0, a1, repeat)
        a1.setAccepted(a1.isAccepted() or self._is_no_shortcut(a0, a1, repeat))
        return a1.isAccepted()

    def _is_no_shortcut(self, target: QWidget, event: QKeyEvent, repeat: bool) -> bool:
        if isinstance(target, QAbstractButton) and event.key() == Qt.Key.Key_Space:
            return True  # Space presses a button that was reached with Tab.
        if not repeat or event.isAutoRepeat():
            return False
        # Qt has missed this repeat, and would let a held Delete remove one class after another.
        keys = QKeySequence(event.keyCombination())
        return not any(action.autoRepeat() and keys in action.shortcuts() for action in self._window.actions())

    def _pressed(self, target: QWidget, event: QKeyEvent, repeat: bool) -> bool:
        number = self._selected() if event.key() in _ENTER else number_of(event)
        if number is None or event.modifiers() & _CHORDS or (isinstance(target, PaneList) and event.key() in _ENTER):
            return False
        if repeat:
            if self._capturing:
                self._shutter.still_held()
        elif isinstance(target, QAbstractButton) and event.key() in _ENTER:
            target.click()
        elif not self._intercept(None if event.key() in _ENTER else number):
            self._shutter.press(number)
            self._capturing = True
        return True

    def _released(self, event: QKeyEvent) -> None:
        self._repeats.note_release(event)
        if not event.isAutoRepeat() and (event.key() in _ENTER or number_of(event)):
            self._shutter.release(number_of(event))
