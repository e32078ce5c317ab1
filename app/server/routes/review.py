"""Labelling the doubtful pictures. A client knows each by an id that it was given, and never by a path."""

import asyncio
import secrets

from fastapi import FastAPI, HTTPException
from fastapi.responses import Response
from pydantic import BaseModel, Field

from ...session.history import commands
from ...session.history.events import Question, ReviewChanged
from ..context import Context, Id, Recent
from ..messages import Json

MAX_QUESTIONS = 500
READY_SECONDS = 30


class Answer(BaseModel):
    pictures: list[str] = Field(min_length=1)
    number: Id | None = Field(alias="class")


def add_routes(api: FastAPI, context: Context) -> None:
    asked = Recent[tuple[int, str], Question](MAX_QUESTIONS)

    def shown(question: Question) -> Json:
        asked.use((context.project_id, name := secrets.token_hex(8)), question)
        return {"id": name, "caption": question.caption or "In doubt"}

    def named(name: str) -> Question:
        if (question := asked.get((context.project_id, name))) is None:
            raise HTTPException(404, "That picture is no longer in the review.")
        return question

    @api.post("/api/review")
    async def next_group() -> Json:
        """The doubtful pictures whose label would help most, the guess for them, and how many wait in all."""
        try:
            found: ReviewChanged = await asyncio.wait_for(context.run(commands.next_review_group), READY_SECONDS)
        except TimeoutError:
            raise HTTPException(503, "fewcam is still learning the shots. Open the review again in a moment.") from None
        return {"pictures": list(map(shown, found.group)), "guess": found.guess, "waiting": found.waiting}

    @api.get("/api/review/{name}/picture.jpg", response_class=Response)
    async def picture(name: str) -> Response:
        """One of them."""
        return Response(named(name).jpeg, media_type="image/jpeg")

    @api.post("/api/review/answer", status_code=204)
    async def answer(body: Answer) -> None:
        """Teach some of them. The body is {"pictures": ["ID"], "class": 2}, where null skips them."""
        keys = [named(name).key for name in body.pictures]
        await context.run(commands.answer_review, keys, body.number and context.taught(body.number)["number"])
