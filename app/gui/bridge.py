"""The window's side of the session: commands go in, and events come out on the GUI thread."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PyQt6.QtCore import QCoreApplication, QEvent, QObject, Qt, pyqtSignal

from ..notices import report_failure
from ..session.events import Event, ProjectOpened
from ..session.session import Command, P, Session


class Bridge(QObject):
    _arrived = pyqtSignal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.project_id = session.snapshot.project.project_id
        """Of the project on the screen, which the session may have left already."""
        self._listeners: list[Callable[[Event], None]] = []
        self._arrived.connect(self._dispatch, Qt.ConnectionType.QueuedConnection)  # pyright: ignore[reportCallIssue]
        session.subscribe(self._emit)

    def submit(self, command: Command[P], *args: P.args, **kwargs: P.kwargs) -> Future[Any]:
        return self.submit_for(self.project_id, command, *args, **kwargs)

    def submit_for(self, project_id: int, command: Command[P], *args: P.args, **kwargs: P.kwargs) -> Future[Any]:
        """If the command fails, the listeners get a notice."""
        report_failure(self._emit, future := self.session.submit_for(project_id, command, *args, **kwargs))
        return future

    def listen(self, *listeners: Callable[[Event], None]) -> None:
        self._listeners += listeners

    def close(self) -> None:
        """The listeners still hear how the last commands went."""
        self.session.close()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        self._listeners = []

    def _emit(self, event: Event) -> None:
        self._arrived.emit(event)

    def _dispatch(self, event: Event) -> None:
        if isinstance(event, ProjectOpened):
            self.project_id = event.project_id
        for listener in self._listeners:
            listener(event)
