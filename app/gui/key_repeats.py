"""Telling a held key from a key that is pressed again."""

from PyQt6.QtGui import QKeyEvent

_SHORTEST_DELAY_MS = 100
"""No keyboard is set to repeat sooner."""


class KeyRepeats:
    """X11 sends a held key as release and press pairs. Qt marks them as repeats only if it has both in hand at once,
    which on a busy computer is about half the time. What gives them away is that each pair shares a timestamp.
    """

    def __init__(self) -> None:
        self._code: int | None = None
        self._pressed_at = 0
        self._released_at: int | None = None

    def is_repeat(self, press: QKeyEvent) -> bool:
        """Give it every press. Asking twice about the same one does no harm."""
        now = press.timestamp()
        paired = press.nativeScanCode() == self._code and now == self._released_at
        if press.isAutoRepeat() or (paired and now - self._pressed_at >= _SHORTEST_DELAY_MS):
            return True
        self._code, self._pressed_at, self._released_at = press.nativeScanCode(), now, None
        return False

    def note_release(self, release: QKeyEvent) -> None:
        if release.nativeScanCode() == self._code:
            self._released_at = release.timestamp()
