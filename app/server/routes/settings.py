"""The strictness, the region and the counting line."""

from dataclasses import replace

from fastapi import FastAPI
from pydantic import BaseModel

from ....core.boxes import line_of_percentages
from ....core.errors import UsageError
from ....core.pictures.region import Region
from ....core.project.settings import Settings
from ...session import commands
from ..context import Context, Device, Share
from ..messages import Json


class Strictness(BaseModel):
    strictness: Share


class Placed(BaseModel):
    corners: tuple[Share, Share, Share, Share] | None


def add_routes(api: FastAPI, context: Context) -> None:
    session, run = context.session, context.run

    async def stored() -> Settings:
        return await run(lambda workspace: workspace.project.settings)

    @api.get("/api/outlines")
    async def describe(device: Device = "") -> Json:
        """The line's ends and the region's corners, as shares of the frame. Without a picture the region is null."""
        settings, region = await stored(), None
        if frame := context.frame(device):
            (left, top), (down, across) = frame.origin_of(settings.region), frame.within(settings.region).shape[:2]
            region = replace(frame, full_size=None).shares_of((left, top, across, down))
        return {"region": region, "line": settings.line}

    @api.put("/api/strictness", status_code=204)
    async def choose_strictness(body: Strictness) -> None:
        """The body is {"strictness": 0.5}."""
        await run(commands.choose_strictness, body.strictness)

    @api.put("/api/region", status_code=204)
    async def choose_region(body: Placed, device: Device = "") -> None:
        """The body is {"corners": [left, top, right, bottom]}, as shares of the frame. Null resets it."""
        region, stills = session.snapshot.project.task.settings.region, (await stored()).region.stills
        if body.corners:
            left, top, right, bottom = (100 * share for share in body.corners)
            region = Region.of_percentages([left, top, right - left, bottom - top])
            stills |= bool((frame := context.frame(device)) and frame.still)
        await run(commands.choose_region, replace(region, stills=stills))

    @api.put("/api/line", status_code=204)
    async def choose_line(body: Placed) -> None:
        """The body is {"corners": [x1, y1, x2, y2]}, as shares of the frame. Null removes it."""
        if "line" not in (task := session.snapshot.project.task).options:
            raise UsageError(f"The task of this project is {task}, so it has no counting line.")
        await run(commands.choose_line, body.corners and line_of_percentages([100 * share for share in body.corners]))
