"""Teaching shots and takes, and looking through them."""

import asyncio
import contextlib
import time
from typing import Annotated

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from ....core.boxes import Corners, clipped
from ....core.errors import UsageError
from ....core.pictures.clip import MAX_SECONDS, Clip
from ....core.pictures.frame import Frame
from ....core.project.contents import Boxes
from ....core.project.file import Burst
from ...session import commands, zone_commands
from ..bodies import PICTURE_BODY, posted_frame
from ..context import Context, Device, Id, Recent, Step
from ..messages import Json

PixelBoxes = Annotated[
    tuple[str, ...],
    Query(alias="box", description="In a project that detects: left,top,width,height in pixels. It may be repeated."),
]
Zones = Annotated[
    tuple[str, ...], Query(alias="zone", description="The zone to teach, where there are several. It may be repeated.")
]
Gesture = Annotated[str, Query(max_length=64, description="Shots with the same text are one burst, and one undo.")]
Keyboard = Annotated[bool, Query(description="A key asked for it, so refuse if an action may have pressed that.")]


class Chosen(BaseModel):
    shots: list[Id]


class Moved(Chosen):
    number: Id = Field(alias="class")


def boxes_json(boxes: Boxes) -> list[Json]:
    return [{"class": box.label, "corners": box.corners} for box in boxes]


def add_routes(api: FastAPI, context: Context) -> None:
    _add_teaching(api, context)
    session, run = context.session, context.run

    @api.get("/api/shots")
    async def list_shots() -> list[Json]:
        """Each shot's id, with its class or its boxes. The oldest is first."""
        contents = session.snapshot.contents
        whole = [(shot, each.number, ()) for each in contents.classes for shot in each.every_shot]
        shots = [(scene.shot, None, scene.boxes) for scene in contents.scenes] or whole
        return [
            {"id": shot.id, "class": number, "boxes": boxes_json(boxes), "adopted": shot.adopted}
            for shot, number, boxes in sorted(shots, key=lambda each: each[0].id)
        ]

    @api.get("/api/shots/{shot}/thumbnail.jpg", response_class=Response)
    async def thumbnail(shot: int) -> Response:
        """A small square picture of a shot, or of the middle of a take."""
        if (found := session.snapshot.contents.shots.get(shot)) is None:
            raise HTTPException(404, f"There is no shot {shot}.")
        jpegs = Clip.of_data(found.thumbnail).jpegs if session.snapshot.project.task.rules.clips else [found.thumbnail]
        return Response(jpegs[len(jpegs) // 2], media_type="image/jpeg")

    @api.post("/api/shots/move", status_code=204)
    async def move_shots(body: Moved) -> None:
        """Move shots to another class. The body is {"shots": [4, 5], "class": 2}."""
        await run(commands.move_shots, body.shots, context.taught(body.number)["number"])

    @api.post("/api/shots/remove", status_code=204)
    async def remove_shots(body: Chosen) -> None:
        """Remove shots. The body is {"shots": [4, 5]}. Undo brings them back."""
        await run(commands.remove_shots, body.shots)


def _add_teaching(api: FastAPI, context: Context) -> None:
    session, run, taught = context.session, context.run, context.taught
    bursts = Recent[tuple[int, int, str], Burst](100)

    async def teach(
        number: int, frame: Frame, boxes: tuple[str, ...], zones: tuple[str, ...], gesture: str, step: str = ""
    ) -> Json:
        burst = bursts.use((context.project_id, number, gesture), Burst("key")) if gesture else Burst("key")
        names, with_boxes = [z.name for z in session.snapshot.contents.zones], session.snapshot.project.task.rules.boxes
        if zones and (boxes or with_boxes):
            raise UsageError("?zone= teaches the whole of a zone, so it does not go with teaching by boxes.")
        if with_boxes or boxes or not (names or zones):
            await run(commands.teach_frame, number, frame, [_corners(text, frame) for text in boxes], burst, step=step)
        elif zones or len(names) == 1:
            await run(zone_commands.teach_zones, number, frame, zones or names, burst, step=step)
        else:
            raise UsageError("This project has several zones. Say which one to teach, with ?zone=NAME.")
        return taught(number)

    @api.post("/api/classes/{number}/shots", status_code=201, openapi_extra=PICTURE_BODY)
    async def teach_picture(
        number: int, request: Request, boxes: PixelBoxes = (), zones: Zones = (), gesture: Gesture = "", step: Step = ""
    ) -> Json:
        """Teach a posted picture. It is on disk when the answer comes."""
        return await teach(taught(number)["number"], await posted_frame(request), boxes, zones, gesture, step)

    @api.post("/api/classes/{number}/capture", status_code=201)
    async def teach_live_frame(
        number: int,
        boxes: PixelBoxes = (),
        zones: Zones = (),
        gesture: Gesture = "",
        keyboard: Keyboard = False,
        device: Device = "",
    ) -> Json:
        """Teach the camera's newest frame. It is on disk when the answer comes."""
        if keyboard and session.actions.keyboard.busy:
            raise HTTPException(409, "An action has just pressed a key, so that key teaches nothing.")
        return await teach(taught(number)["number"], context.live_frame(device), boxes, zones, gesture)

    @api.post("/api/classes/{number}/take", status_code=201)
    async def record_take(
        number: int,
        seconds: Annotated[float, Query(gt=0, le=MAX_SECONDS - 1, description="How long to record.")] = 4,
        device: Device = "",
    ) -> Json:
        """In a project of movements, record the camera from now on, and teach that as one take."""
        if not session.snapshot.project.task.rules.clips:
            raise UsageError("This project is taught with pictures, not with takes.")
        taught(number)
        project_id, region = context.project_id, await run(lambda workspace: workspace.project.settings.region)
        clip, first, until = Clip(), context.live_frame(device), time.monotonic() + seconds
        with sender.occupied() if (sender := context.devices.get(device)) else contextlib.nullcontext():
            while time.monotonic() < until:
                frame = context.live_frame(device)
                clip = await asyncio.to_thread(clip.extended, frame.within(region), frame.taken - first.taken)
                await asyncio.sleep(0.015)
        if clip.seconds < seconds / 2 or project_id != context.project_id:
            raise HTTPException(503, "The camera stopped during the take, so nothing was taught.")
        await run(commands.add_shot, taught(number)["number"], clip, Burst("key"))
        return taught(number)


def _corners(text: str, frame: Frame) -> Corners:
    with contextlib.suppress(ValueError):
        left, top, width, height = map(float, text.split(","))
        pixels = left, top, left + width, top + height
        if corners := clipped([number / side for number, side in zip(pixels, frame.size * 2, strict=True)]):
            return corners
    raise UsageError(f"A box is left,top,width,height in pixels, and lies in the picture. {text[:40]!r} does not.")
