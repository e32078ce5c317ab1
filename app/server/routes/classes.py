"""The classes, and undoing any change."""

from typing import Annotated

from fastapi import FastAPI, Query
from pydantic import BaseModel

from ....core.errors import ProjectError
from ...session import commands
from ...session.workspace import Workspace
from ..context import Context
from ..messages import Json, classes_json


class Named(BaseModel):
    name: str


def add_routes(api: FastAPI, context: Context) -> None:
    session, run, taught = context.session, context.run, context.taught

    @api.get("/api/classes")
    async def list_classes() -> list[Json]:
        """Each class's number, name, shots and boxes."""
        return classes_json(session.snapshot)

    @api.post("/api/classes", status_code=201)
    async def add_class(body: Named) -> Json:
        """Add an empty class. The body is {"name": "mug"}."""
        return taught(await run(commands.add_named_class, body.name))

    @api.patch("/api/classes/{number}")
    async def rename_class(number: int, body: Named) -> Json:
        """Rename a class. The body is {"name": "cup"}."""
        await run(commands.rename_class, taught(number)["number"], body.name)
        return taught(number)

    @api.delete("/api/classes/{number}", status_code=204)
    async def remove_class(number: int) -> None:
        """Remove a class and its shots. Undo brings them back."""
        await run(commands.remove_class, taught(number)["number"])

    @api.post("/api/undo")
    async def undo(
        serial: Annotated[int | None, Query(description="Refuse unless the state's last_edit still has this.")] = None,
    ) -> list[Json]:
        """Take back the last change, whoever made it, and list the classes."""
        await run(_undo, serial)
        return classes_json(session.snapshot)

    @api.post("/api/redo")
    async def redo() -> list[Json]:
        """Make again what was last taken back, and list the classes."""
        await run(commands.redo)
        return classes_json(session.snapshot)


def _undo(workspace: Workspace, serial: int | None) -> None:
    if serial is not None and [serial] != [edit.serial for edit in workspace.project.edits.done[-1:]]:
        raise ProjectError("Someone has changed the project meanwhile, so nothing was taken back.")
    commands.undo(workspace)
