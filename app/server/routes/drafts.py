"""Frozen pictures that boxes are drawn on. The server keeps each, so that a box is taught on the picture it was for."""

import asyncio
import secrets
from typing import Annotated

import numpy as np
from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from ....core.boxes import Box, clipped
from ....core.errors import ProjectError, UsageError
from ....core.pictures.frame import Frame
from ....core.pictures.region import Region
from ....core.pictures.stills import encode_shot
from ....core.project.contents import Boxes
from ....core.project.file import SceneDraft
from ...session import commands
from ...session.workspace import Workspace
from ..bodies import PICTURE_BODY, posted_frame
from ..context import PREDICTOR, Context, Device, Id, Recent, Share, Step
from ..messages import Json
from .shots import boxes_json

MAX_DRAFTS, MAX_BOXES = 32, 1000


class DrawnBox(BaseModel):
    number: Id | None = Field(alias="class")
    corners: tuple[Share, Share, Share, Share]


class Drawn(BaseModel):
    boxes: list[DrawnBox] = Field(max_length=MAX_BOXES)


class Closed(BaseModel):
    others: list[DrawnBox] = Field([], max_length=MAX_BOXES)


def add_routes(api: FastAPI, context: Context) -> None:
    session, run = context.session, context.run
    drafts = Recent[tuple[int, str], SceneDraft](MAX_DRAFTS)

    def opened(draft: SceneDraft) -> Json:
        drafts.use((context.project_id, name := secrets.token_hex(8)), draft)
        return {"id": name}

    def named(name: str) -> SceneDraft:
        if (key := (context.project_id, name)) not in drafts:
            raise HTTPException(404, "That picture is no longer open. Any boxes that were taught are under Shots.")
        return drafts.use(key, drafts[key])

    def stored(draft: SceneDraft) -> Boxes:
        return next((scene.boxes for scene in session.snapshot.contents.scenes if scene.shot.id == draft.shot), ())

    @api.post("/api/drafts", status_code=201)
    async def freeze(
        device: Device = "",
        shot: Annotated[int | None, Query(description="Open this taught picture in the camera's place.")] = None,
    ) -> Json:
        """In a project that detects, freeze the camera's newest frame, and give its id. Nothing is taught yet."""
        if shot is not None and shot not in session.snapshot.contents.shots:
            raise HTTPException(404, f"There is no shot {shot}.")
        return opened(await run(_draft_of, context.live_frame(device) if shot is None else shot))

    @api.post("/api/drafts/upload", status_code=201, openapi_extra=PICTURE_BODY)
    async def freeze_upload(request: Request) -> Json:
        """The same for a posted picture."""
        return opened(await run(_draft_of, await posted_frame(request)))

    @api.get("/api/drafts/{name}")
    async def describe(name: str) -> Json:
        """Its taught boxes, and as proposals the objects that fewcam finds in it. Those are null while it learns."""
        draft, proposals = named(name), None
        if ready := await run(commands.settled_fit):
            frame = Frame(draft.picture, "")
            found = (await asyncio.wrap_future(PREDICTOR.submit(ready[0].predict, frame, Region()))).prediction.objects
            proposals = boxes_json(tuple(Box(each.number, frame.shares_of(each.box)) for each in found or ()))
        return {"boxes": boxes_json(stored(draft)), "proposals": proposals}

    @api.get("/api/drafts/{name}/picture.jpg", response_class=Response)
    async def picture(name: str) -> Response:
        """The frozen picture."""
        return Response(await asyncio.to_thread(encode_shot, named(name).picture), media_type="image/jpeg")

    @api.put("/api/drafts/{name}/boxes", status_code=204)
    async def set_boxes(name: str, body: Drawn, step: Step = "") -> None:
        """Teach all its boxes: {"boxes": [{"class": 1, "corners": [0.1, 0.2, 0.5, 0.6]}]}. Class null is "not this"."""
        for box in body.boxes:
            if box.number:
                context.taught(box.number)
        await run(commands.set_boxes, named(name), _boxes(body.boxes), step=step)

    @api.post("/api/drafts/{name}/close", status_code=204)
    async def close(name: str, body: Closed, step: Step = "") -> None:
        """Forget it. {"others": [...]} are objects with no box, which are painted out so as not to be background."""
        draft, others = drafts.pop((context.project_id, name), None), _boxes(body.others)
        if draft and others and (boxes := stored(draft)):
            await run(commands.paint_out, draft, boxes, others, object(), step=step)


def _draft_of(workspace: Workspace, what: Frame | int) -> SceneDraft:
    project = workspace.project
    if not project.rules.boxes:
        raise ProjectError(f"The task of this project is {project.task}, so it takes no boxes.")
    if isinstance(what, int):
        return SceneDraft(project.picture(what), what)
    return SceneDraft(np.ascontiguousarray(what.within(project.settings.region)))


def _boxes(drawn: list[DrawnBox]) -> Boxes:
    boxes = tuple(Box(box.number, corners) for box in drawn if (corners := clipped(box.corners)))
    if len(boxes) < len(drawn):
        raise UsageError("A box needs a width and a height.")
    return boxes
