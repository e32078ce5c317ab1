"""The one interface of a running fewcam. The window and `predict` are its clients."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Concatenate, ParamSpec

from ...core.errors import ProjectError
from ...core.pictures.frame import Frame
from ...core.pipeline import ProcessedFrame
from ...core.workflow.project import Project
from ..log import log_fault
from ..notices import reporting_errors
from ..sources.source import Source
from .commands import FOR_ANY_PROJECT
from .events import Event, ProjectOpened, Publish
from .guest import Guest
from .preferences import Preferences
from .sharing import Shared
from .snapshot import Snapshot
from .worker import ProjectWorker
from .workspace import Workspace

P = ParamSpec("P")
Command = Callable[Concatenate[Workspace, P], object]


class Session:
    """Any thread may call it, and only `close` waits. Nothing runs until `commands.start` or `commands.fit_once`."""

    def __init__(
        self,
        project: Project,
        device: str = "auto",
        preferences: Preferences | None = None,
        shared: Shared | None = None,
    ) -> None:
        """The project is the session's from now on. Sessions with the same `shared` open each source and model once."""
        self._subscribers: list[Publish] = []
        self._lock = threading.Lock()
        self._worker = ProjectWorker(self._publish)
        self._workspace = Workspace(
            project, device, preferences or Preferences(), self._worker.post, self._publish, shared
        )
        self.snapshot = Snapshot(
            ProjectOpened(project.path, project.settings.region, self._workspace.project_id, project.task)
        )
        self.outputs = self._workspace.inference.outputs
        self.actions = self._workspace.inference.actions
        self._worker.start(self._workspace.steps)

    @property
    def frame(self) -> Frame | None:
        """The source's newest."""
        return self._workspace.inference.frame

    @property
    def processed(self) -> ProcessedFrame | None:
        """The last frame that was answered."""
        return self._workspace.inference.processed

    @property
    def source(self) -> Source | None:
        return self._workspace.inference.source

    def guest(self) -> Guest:
        """For the frames of another camera."""
        return Guest(self._workspace.inference)

    @property
    def preferences(self) -> Preferences:
        return self._workspace.preferences.value

    def subscribe(self, subscriber: Publish) -> None:
        """It is called with every event, on the thread that made it, which waits for it."""
        self._subscribers = [*self._subscribers, subscriber]

    def unsubscribe(self, subscriber: Publish) -> None:
        self._subscribers = [each for each in self._subscribers if each != subscriber]

    def count_objects(self, client: str, wanted: bool) -> None:
        """`ObjectPassed` and the tally come while any client wants them."""
        clients = self._workspace.inference.counting_for
        (clients.add if wanted else clients.discard)(client)

    def submit(self, command: Command[P], *args: P.args, **kwargs: P.kwargs) -> Future[Any]:
        """For the project that is open now. The future gets the command's result, or a `FewcamError`."""
        return self.submit_for(self.snapshot.project.project_id, command, *args, **kwargs)

    def submit_for(self, project_id: int, command: Command[P], *args: P.args, **kwargs: P.kwargs) -> Future[Any]:
        """For the project that the sender has in view. It is refused if another has been opened since."""

        def run() -> object:
            if project_id != self._workspace.project_id and command not in FOR_ANY_PROJECT:
                raise ProjectError("Another project was opened, so a command for the last one was not carried out.")
            return command(self._workspace, *args, **kwargs)

        return self._worker.submit(run)

    def lose(self, source: str) -> None:
        """Tell the outputs that this source gives no picture."""
        self._workspace.inference.lose(source)

    def pause(self, paused: bool) -> None:
        self._workspace.inference.pause(paused)

    def hold(self, frame: Frame | None) -> None:
        """Answer for this whole picture in place of the source's, and tell the outputs nothing. None ends it."""
        self._workspace.inference.hold(frame)

    def close(self, patience: float = 0.3) -> list[str]:
        """Returns when every command, import and export is finished.

        Each output has `patience` seconds to take its last answers. Returns the titles of those that did not.
        """
        self._worker.stop()
        with reporting_errors(self._publish):
            self._workspace.close()
        unwritten = [] if self._workspace.history.is_whole else ["the history"]
        return [target.title for target in self.outputs.use((), patience)] + unwritten

    def _publish(self, event: Event) -> None:
        with self._lock:
            self.snapshot = self.snapshot.after(event)
        for subscriber in self._subscribers:
            try:
                subscriber(event)
            except Exception as error:  # A notice would go to the same subscriber.
                log_fault(error)
