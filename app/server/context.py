"""What every route works with."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Annotated, Any, Generic, TypeVar

from fastapi import HTTPException, Query
from pydantic import Field

from ...core.pictures.frame import Frame
from ..session.session import Session
from ..session.workspace import Workspace
from .broadcast import Broadcast
from .devices import Devices
from .messages import Json, classes_json

K = TypeVar("K")
V = TypeVar("V")

PREDICTOR = ThreadPoolExecutor(1, "upload predictor")
"""One picture at a time, since each run of a model has its own buffers."""

Id = Annotated[int, Field(ge=1, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]
Step = Annotated[str, Query(max_length=64, description="Requests in a row with the same text are one step of undo.")]
Device = Annotated[str, Query(max_length=64, description="Use the newest frame that this device has sent.")]

_sender: ContextVar[tuple[str, int | None]] = ContextVar("sender")


async def note_sender(
    author: Annotated[str, Query(max_length=64, include_in_schema=False)] = "",
    project: Annotated[int | None, Query(include_in_schema=False)] = None,
) -> None:
    """Any request may say who sends it, and which project they have in view."""
    _sender.set((author, project))


class Recent(dict[K, V], Generic[K, V]):
    """It forgets what has gone unused the longest."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def use(self, key: K, otherwise: V) -> V:
        value = self[key] = self.pop(key, otherwise)
        if len(self) > self._limit:
            del self[next(iter(self))]
        return value


class Context:
    def __init__(
        self, session: Session, broadcast: Broadcast, sessions: Sequence[Session], remote_actions: bool
    ) -> None:
        self.session, self.broadcast, self.devices = session, broadcast, Devices(session)
        self.sessions = sessions
        """All that are served, with this one."""
        self.remote_actions = remote_actions
        """Whether a client may choose keys to press, addresses to call and frames to save."""
        self._steps = Recent[str, object](100)

    @property
    def project_id(self) -> int:
        return self.session.snapshot.project.project_id

    async def run(self, command: Callable[..., Any], *arguments: object, step: str = "", **named: object) -> Any:
        """A command that has been given is carried out, even if its client goes away."""
        (author, project_id), gesture = _sender.get(), self._steps.use(step, object()) if step else None

        def signed(workspace: Workspace) -> object:
            with workspace.project.edits.made_by(author, gesture):
                return command(workspace, *arguments, **named)

        return await asyncio.shield(asyncio.wrap_future(self.session.submit_for(project_id or self.project_id, signed)))

    def taught(self, number: int) -> Json:
        if found := [each for each in classes_json(self.session.snapshot) if each["number"] == number]:
            return found[0]
        raise HTTPException(404, f"There is no class {number}.")

    def frame(self, device: str = "") -> Frame | None:
        return self.devices.frame_of(device) if device else self.session.frame

    def live_frame(self, device: str = "") -> Frame:
        if (frame := self.frame(device)) is None:
            raise HTTPException(503, "The camera gives no picture yet.")
        return frame
