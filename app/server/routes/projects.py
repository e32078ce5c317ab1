"""Listing the projects, downloading one, and starting others.

Those that clients start lie in a folder beside the first, `NAME projects`. No client can open any other.
"""

import asyncio
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import quote

from fastapi import FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from ....core.errors import ProjectError, UsageError
from ....core.pictures.folders import natural_order
from ....core.project.contents import clean_name
from ....core.project.exports.copy import write_copy
from ....core.text import as_file_name
from ...session import commands
from ...session.kinds import KINDS
from ..context import Context
from ..messages import Json, state_json
from ..projects import projects_json

MAX_PROJECTS = 100
SUFFIX, FOLDER = ".fewcam", " projects"
_CHUNK_BYTES = 2**16


class NewProject(BaseModel):
    name: str = Field(max_length=60)
    kind: str


class OldProject(BaseModel):
    name: str
    first: bool = False


def add_routes(api: FastAPI, context: Context) -> None:
    session, downloading = context.session, asyncio.Lock()

    def projects() -> list[Path]:
        """The first, and then those that were started from it."""
        first = session.snapshot.project.path.absolute()
        above = first.parent.parent / f"{first.parent.name.removesuffix(FOLDER)}{SUFFIX}"
        if first.parent.name.endswith(FOLDER) and above.is_file():
            first = above
        return [first, *sorted(_folder(first).glob(f"*{SUFFIX}"), key=lambda path: natural_order(path.name))]

    def check_alone() -> None:
        if context.sessions[1:]:
            raise ProjectError("This server has several projects, each at its own address, so it switches to no other.")

    @api.get("/api/projects")
    async def list_served() -> list[Json]:
        """Each project that is served, with its answer in words. All these routes are under its path too."""
        return projects_json(context.sessions)

    @api.get("/api/project/choices")
    async def list_choices() -> Json:
        """The projects that can be switched to, and the kinds that can be started."""
        now = session.snapshot.project.path.absolute()
        return {
            "projects": [
                {"name": path.stem, "first": not at, "open": path == now} for at, path in enumerate(projects())
            ],
            "kinds": [{"kind": kind, "title": title, "meaning": meaning} for kind, (title, meaning) in KINDS.items()],
            "can_switch": not context.sessions[1:],
            "remote_actions": context.remote_actions,
        }

    @api.post("/api/project/new", status_code=201)
    async def start_project(body: NewProject) -> Json:
        """Start a project, with the same camera, and switch everyone to it. The body has a name and a kind."""
        check_alone()
        (first, *others), name = projects(), _checked(body.name)
        if body.kind not in KINDS:
            raise UsageError(f"There is no such kind of project. Choose one of {', '.join(KINDS)}.")
        if name.casefold() in [path.stem.casefold() for path in (first, *others)]:
            raise ProjectError(f"There is already a project called “{name}”. Choose another name.")
        if len(others) >= MAX_PROJECTS:
            raise ProjectError(f"{MAX_PROJECTS} projects have been started. Remove some on the computer that has them.")
        try:
            _folder(first).mkdir(exist_ok=True)
        except OSError as error:
            raise ProjectError(f"Cannot make a folder beside the project: {error.strerror}.") from error
        await context.run(commands.open_project, _folder(first) / f"{name}{SUFFIX}", True, body.kind, same_source=True)
        return state_json(session.snapshot)

    @api.post("/api/project/open")
    async def open_project(body: OldProject) -> Json:
        """Switch everyone to a listed project. The body has its name, and "first": true for the first."""
        check_alone()
        first, *others = projects()
        if not (chosen := [path for path in ([first] if body.first else others) if path.stem == body.name]):
            raise HTTPException(404, "There is no such project.")
        await context.run(commands.open_project, chosen[0], same_source=True)
        return state_json(session.snapshot)

    @api.get("/api/project.fewcam", response_class=StreamingResponse)
    async def download() -> StreamingResponse:
        """A copy of the project's file. Without --remote-actions, its actions have no web addresses."""
        path = session.snapshot.project.path
        async with downloading:
            file = await asyncio.to_thread(_copy_of, path, context.remote_actions)
        headers = {
            "Content-Disposition": f"attachment; filename*=utf-8''{quote(path.stem + SUFFIX, errors='replace')}",
            "Content-Length": str(file.tell()),
        }
        return StreamingResponse(_chunks(file), headers=headers, media_type="application/octet-stream")


def _folder(first: Path) -> Path:
    return first.with_name(f"{first.stem}{FOLDER}")


def _checked(text: str) -> str:
    name = clean_name(text) if text.isprintable() and text.strip() else ""
    if not name or as_file_name(name) != name or len(name.encode()) > 200:
        raise UsageError('A project needs a name that a file can have. Leave out < > : " / \\ | ? * and a first dot.')
    return name


def _copy_of(project: Path, keep_addresses: bool) -> IO[bytes]:
    """In a file that has no name, and so is gone however the download ends."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    write_copy(project, file, keep_addresses=keep_addresses)
    return file


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
