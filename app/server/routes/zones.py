"""The routes for zones, and for the hold time."""

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, ConfigDict

from ....core.pictures.zone import Zone, as_points
from ...session import zone_commands
from ..context import Context, Step
from ..messages import Json, zones_json


class NewZone(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    points: list[tuple[float, float]]
    classes: frozenset[int] = frozenset()
    expected: int | None = None


class ZoneChanges(NewZone):
    """Only what is given is changed."""

    name: str = ""
    points: list[tuple[float, float]] = []


class HoldTime(BaseModel):
    seconds: float


def add_routes(api: FastAPI, context: Context) -> None:
    session, run = context.session, context.run

    def described(name: str) -> Json:
        if found := [each for each in zones_json(session.snapshot) if each["name"] == name]:
            return found[0]
        raise HTTPException(404, f"There is no zone called “{name}”.")

    @api.get("/api/zones")
    async def list_zones() -> list[Json]:
        """Each zone's name, its corners as shares of the frame, the classes it is limited to and the one it expects."""
        return zones_json(session.snapshot)

    @api.post("/api/zones", status_code=201)
    async def add_zone(body: NewZone) -> Json:
        """Add a zone: {"name": "gate", "points": [[0, 0], [0.5, 0], [0, 1]]}, perhaps with classes and expected."""
        zone = Zone(body.name, as_points(body.points), body.classes, body.expected)
        return described(await run(zone_commands.add_zone, zone))

    @api.patch("/api/zones/{name:path}")
    async def change_zone(name: str, body: ZoneChanges, step: Step = "") -> Json:
        """Change any of a zone's name, points, classes and expected. [] allows every class, and null expects none."""
        changes = body.model_dump(exclude_unset=True)
        changes |= {"points": as_points(body.points)} if "points" in changes else {}
        (name,) = await run(zone_commands.change_zones, [described(name)["name"]], changes, step=step)
        return described(name)

    @api.delete("/api/zones/{name:path}", status_code=204)
    async def remove_zone(name: str) -> None:
        """Remove a zone. Its shots stay, and undo brings it back."""
        await run(zone_commands.remove_zones, [described(name)["name"]])

    @api.put("/api/hold", status_code=204)
    async def choose_hold(body: HoldTime) -> None:
        """Set how long a new state must last before it counts. The body is {"seconds": 5}."""
        await run(zone_commands.choose_hold, body.seconds)
