"""The state, the answers and the tally, to ask for or to follow."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from fastapi import FastAPI, HTTPException, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import StreamingResponse

from ....core.pipeline import Pipeline, Watch
from ...session import commands
from ..bodies import PICTURE_BODY, posted_frame
from ..context import PREDICTOR, Context
from ..messages import Json, result_json, state_json, tally_json

READY_SECONDS = 60
"""The longest that a prediction waits for the model, and for new shots to count."""


def add_routes(api: FastAPI, context: Context) -> None:
    session, broadcast = context.session, context.broadcast

    @api.get("/api/health")
    async def health() -> Json:
        """The project's task, classes and tally, and whether the model and the camera are ready."""
        return state_json(session.snapshot)

    @api.post("/api/predict", openapi_extra=PICTURE_BODY)
    async def predict(request: Request) -> Json:
        """The answer for a posted picture, with the keys of `fewcam predict --json` and the class's number."""
        frame = await posted_frame(request)
        for _ in range(READY_SECONDS * 50):
            if ready := await context.run(commands.settled_fit):
                pipeline = Pipeline(session.snapshot.project.task.form)
                watch = Watch(ready[1], zones=session.snapshot.contents.zones)
                return result_json(
                    await asyncio.wrap_future(PREDICTOR.submit(pipeline.predict, frame, ready[0], watch))
                )
            if broadcast.closed or not (session.snapshot.model or session.snapshot.jobs):
                break
            await asyncio.sleep(0.02)
        raise HTTPException(503, "The model is not ready yet.")

    @api.get("/api/result")
    async def newest_result() -> Json:
        """The newest answer for the camera."""
        if (answer := session.snapshot.answer) is None:
            raise HTTPException(503, "There is no answer yet.")
        return result_json(answer.result)

    @api.get("/api/tally")
    async def tally() -> list[Json]:
        """How many objects of each class have passed. Class 0 is "none of these"."""
        return tally_json(session.snapshot)

    @api.delete("/api/tally", status_code=204)
    async def reset_tally() -> None:
        """Start the tally and the counts of crossings afresh."""
        await context.run(commands.reset_counts)

    @api.get("/api/events", response_class=StreamingResponse)
    async def server_sent_events() -> StreamingResponse:
        """The WebSocket's messages as server-sent events, for a client that cannot have a WebSocket."""

        async def lines() -> AsyncIterator[str]:
            async with contextlib.aclosing(broadcast.messages(heartbeat=True)) as messages:
                async for text in messages:
                    yield f"data: {text}\n\n"

        return StreamingResponse(lines(), media_type="text/event-stream")

    @api.websocket("/ws")
    async def stream(socket: WebSocket, heartbeat: bool = False) -> None:
        async def send_all() -> None:
            with contextlib.suppress(WebSocketDisconnect, RuntimeError):
                async with contextlib.aclosing(broadcast.messages(heartbeat=heartbeat)) as messages:
                    async for text in messages:
                        await socket.send_text(text)
                await socket.close(1013, "Too many messages were waiting.")

        await socket.accept()
        sending = asyncio.create_task(send_all())
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            sending.cancel()
