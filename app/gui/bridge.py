"""Carrying the pipeline's events over to the GUI thread."""

from collections.abc import Callable

from PyQt6.QtCore import QObject, Qt, pyqtSignal

from ..session.events import Event


class Bridge(QObject):
    _arrived = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self._listeners: list[Callable[[Event], None]] = []
        self._arrived.connect(self._hand_out, Qt.ConnectionType.QueuedConnection)  # pyright: ignore[reportCallIssue]

    def publish(self, event: Event) -> None:
        """Safe on any thread."""
        self._arrived.emit(event)

    def listen(self, *listeners: Callable[[Event], None]) -> None:
        self._listeners += listeners

    def close(self) -> None:
        self._listeners = []

    def _hand_out(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
