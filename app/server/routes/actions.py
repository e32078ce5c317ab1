"""The classes' actions. The token alone must not let anyone press a key or call an address from this computer."""

from dataclasses import asdict, replace
from typing import Any, Literal

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import Response
from pydantic import create_model

from ....core.errors import ProjectError
from ....core.project.actions import NAMED_KEYS, SOUNDS, Actions
from ...actions.media import read_illustration, read_sound
from ...session import commands
from ...session.action_runner import media_of
from ...session.workspace import Workspace
from ..bodies import posted
from ..context import Context
from ..messages import Json, without_paths

ON_THIS_COMPUTER = "key", "hold", "address", "post", "save_frame"
_LOCKED = (
    "A key, an address and saved frames are set on the computer that runs fewcam. To set them from here, start "
    "fewcam serve with --remote-actions, or allow it in File > Share."
)

_FIELDS: dict[str, Any] = {name: (type(default), default) for name, default in asdict(Actions()).items()}
ChangedActions = create_model("ChangedActions", **_FIELDS)


def add_routes(api: FastAPI, context: Context) -> None:
    session, run = context.session, context.run

    def stored(number: int) -> Actions:
        context.taught(number)
        return next(each.actions for each in session.snapshot.contents.classes if each.number == number) or Actions()

    @api.get("/api/classes/{number}/actions")
    async def describe(number: int) -> Json:
        """A class's actions, and the sounds and keys to choose from. Of an address it gives only the host."""
        return {
            "actions": _shown(stored(number)),
            "remote_actions": context.remote_actions,
            "sounds": SOUNDS,
            "keys": NAMED_KEYS,
        }

    @api.patch("/api/classes/{number}/actions")
    async def change(number: int, body: ChangedActions) -> Json:  # pyright: ignore[reportInvalidTypeForm]
        """Change any of them. key, hold, address, post and save_frame need --remote-actions."""
        shown, given = _shown(stored(number)), body.model_dump(exclude_unset=True)
        changes = {name: value for name, value in given.items() if value != shown[name]}
        if not context.remote_actions and changes.keys() & ON_THIS_COMPUTER:
            raise HTTPException(403, _LOCKED)
        await run(_change, number, changes)
        return await describe(number)

    @api.post("/api/media/{kind}/upload", status_code=201)
    async def add_media(kind: Literal["sound", "picture"], request: Request) -> Json:
        """Post a sound or a picture, and get the name by which an action can use it."""
        data = await posted(request, read_sound if kind == "sound" else read_illustration)
        return {"name": await run(lambda workspace: workspace.project.add_media(data))}

    @api.get("/api/media/{name}", response_class=Response)
    async def media(name: str) -> Response:
        """The sound or picture that an action message names."""
        data = session.actions.media.get(name) or await run(lambda workspace: media_of(workspace.project, name))
        if data is None:
            raise HTTPException(404, "No action has such a sound or picture.")
        return Response(data, media_type="audio/wav" if _is_sound(data) else "image/jpeg")


def _shown(actions: Actions) -> Json:
    return asdict(actions) | {"address": without_paths(actions.address)}


def _is_sound(data: bytes) -> bool:
    return data.startswith(b"RIFF")


def _change(workspace: Workspace, number: int, changes: Json) -> None:
    """Only what the client has chosen counts as agreed to. The rest may have come with someone else's project."""
    project = workspace.project
    for kind in ("sound", "picture"):
        if (name := changes.get(kind)) and not (
            (data := media_of(project, name)) and _is_sound(data) == (kind == "sound")
        ):
            raise ProjectError(f"There is no {kind} called “{name[:64]}”.")
    if "…" in changes.get("address", ""):
        raise ProjectError("Only the start of the address is shown. To change it, give all of it.")
    tidy = {"key": changes.get("key", "").strip().lower(), "address": changes.get("address", "").strip()}
    changes = changes | {name: text for name, text in tidy.items() if name in changes}
    old = next((each.actions for each in project.contents().classes if each.number == number), None) or Actions()
    commands.change_actions(workspace, number, replace(old, **changes), agreed=Actions(**changes))
