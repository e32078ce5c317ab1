"""Looking through the history, and correcting it."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import FastAPI, HTTPException, Query
from fastapi.responses import Response
from pydantic import BaseModel, Field

from ....core.history.database import history_path
from ....core.history.reports import midnight
from ....core.history.totals import Total
from ...session.history import commands
from ..context import Context, Id
from ..messages import Json


class Recording(BaseModel):
    recording: bool


class Correction(BaseModel):
    number: Id | None = Field(alias="class")


def add_routes(api: FastAPI, context: Context) -> None:
    run = context.run

    def check_kept() -> None:
        if not history_path(context.session.snapshot.project.path).exists():
            raise HTTPException(404, "This project has no history.")

    @api.get("/api/history")
    async def read_day(
        day: Annotated[
            date | None,
            Query(description="As 2030-12-31. Without it, today."),
        ] = None,
        label: Annotated[str | None, Query(description="Only the events with this label.")] = None,
        hour: Annotated[int | None, Query(ge=0, le=24, description="Only those of this hour from midnight.")] = None,
    ) -> Json:
        """A day's totals by the hour, and its newest 1,000 events."""
        if day and not 1971 <= day.year < 3000:
            raise HTTPException(422, "The day must lie between the years 1971 and 2999.")
        found: commands.Day = await run(commands.read_day, day or date.today(), label, hour)
        return {
            "day": found.day,
            "recording": await run(lambda workspace: workspace.history.settings.recording),
            "hours": [_total_json(total, found.day) for total in found.hours],
            "events": [entry.as_dict() | {"id": entry.id} for entry in found.entries],
        }

    @api.put("/api/history/recording", status_code=204)
    async def switch(body: Recording) -> None:
        """Keep a history from now on, or stop. The body is {"recording": true}."""
        await run(commands.change_history, recording=body.recording)

    @api.get("/api/history/{event}/picture.jpg", response_class=Response)
    async def picture(event: Id) -> Response:
        """An event's picture."""
        check_kept()
        if not (jpeg := await run(commands.read_event_picture, event)):
            raise HTTPException(404, "The history has no picture of that event.")
        return Response(jpeg, media_type="image/jpeg")

    @api.post("/api/history/{event}/correction", status_code=204)
    async def correct(event: Id, body: Correction) -> None:
        """Relabel an event, and teach its picture. The body is {"class": 2}, where null means "none of these"."""
        check_kept()
        await run(commands.correct_events, [event], body.number and context.taught(body.number)["number"])


def _total_json(total: Total, day: date) -> Json:
    """With its hour from midnight, which is not the clock's on a day when that is changed."""
    return total.as_dict() | {"hour": (total.start - midnight(day)) // timedelta(hours=1)}
