"""The routes. None takes the name of a file, a model or a head."""

import asyncio
import contextlib
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, WebSocket, WebSocketDisconnect
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response, StreamingResponse
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from ...core.boxes import Corners, clipped
from ...core.errors import FewcamError, PictureError, ProjectError, UsageError
from ...core.pictures.frame import Frame
from ...core.pictures.stills import read_frame
from ...core.pipeline import Pipeline, Watch
from ...core.project.file import Burst
from ..session import commands, zone_commands
from ..session.session import Session
from .broadcast import Broadcast, classes_json, result_json, state_json, tally_json
from .pages import add_pages
from .projects import projects_json
from .zones import add_zone_routes

READY_SECONDS = 60
"""The longest that a prediction waits for the model, and for new shots to count."""

_DECODER, _PREDICTOR = ThreadPoolExecutor(1, "upload decoder"), ThreadPoolExecutor(1, "upload predictor")
"""One picture at a time: a small file can take 620 MB to decode, and each run of a model has its own buffers."""

_BINARY = {"type": "string", "format": "binary"}
_PICTURE = {
    "requestBody": {
        "required": True,
        "content": {
            "image/*": {"schema": _BINARY},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"picture": _BINARY}}},
        },
    }
}
Json = dict[str, Any]
Boxes = Annotated[
    tuple[str, ...],
    Query(alias="box", description="In a project that detects: left,top,width,height in pixels. It may be repeated."),
]
Zones = Annotated[
    tuple[str, ...], Query(alias="zone", description="The zone to teach, where there are several. It may be repeated.")
]
Gesture = Annotated[str, Query(max_length=64, description="Shots with the same text are one burst, and one undo.")]


class Named(BaseModel):
    name: str


def make_api(session: Session, broadcast: Broadcast, sessions: Sequence[Session]) -> FastAPI:
    """For one of the sessions that are served."""
    api = FastAPI(title="fewcam", version=version("fewcam"), docs_url=None, redoc_url=None)
    bursts: dict[tuple[int, int, str], Burst] = {}

    async def run(command: Callable[..., Any], *arguments: object) -> Any:
        # A command that has been given is carried out, even if its client goes away.
        return await asyncio.shield(asyncio.wrap_future(session.submit(command, *arguments)))

    def described(number: int) -> Json:
        if found := [each for each in classes_json(session.snapshot) if each["number"] == number]:
            return found[0]
        raise HTTPException(404, f"There is no class {number}.")

    def live_frame() -> Frame:
        if (frame := session.frame) is None:
            raise HTTPException(503, "The camera gives no picture yet.")
        return frame

    async def teach(number: int, frame: Frame, boxes: tuple[str, ...], gesture: str, zones: tuple[str, ...]) -> Json:
        key = session.snapshot.project.project_id, number, gesture
        burst = bursts.setdefault(key, Burst("key")) if gesture else Burst("key")
        for old in list(bursts)[:-100]:
            del bursts[old]
        names, with_boxes = [z.name for z in session.snapshot.contents.zones], session.snapshot.project.task.rules.boxes
        if zones and (boxes or with_boxes):
            raise UsageError("?zone= teaches the whole of a zone, so it does not go with teaching by boxes.")
        if with_boxes or boxes or not (names or zones):
            await run(commands.teach_frame, number, frame, [_corners(text, frame) for text in boxes], burst)
        elif zones or len(names) == 1:
            await run(zone_commands.teach_zones, number, frame, zones or names, burst)
        else:
            raise UsageError("This project has several zones. Say which one to teach, with ?zone=NAME.")
        return described(number)

    @api.exception_handler(FewcamError)
    async def refuse(request: Request, error: FewcamError) -> JSONResponse:
        status = (
            400 if isinstance(error, PictureError | UsageError) else 409 if isinstance(error, ProjectError) else 500
        )
        return JSONResponse({"detail": str(error)}, status)

    @api.exception_handler(RequestValidationError)
    async def refuse_form(request: Request, error: RequestValidationError) -> JSONResponse:
        causes = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": f"{causes}. A body of JSON needs Content-Type: application/json."}, 422)

    @api.get("/api/health")
    async def health() -> Json:
        """The project's task, classes and tally, and whether the model and the camera are ready."""
        return state_json(session.snapshot)

    @api.get("/api/projects")
    async def list_projects() -> list[Json]:
        """Each project that is served, with its answer in words. All these routes are under its path too."""
        return projects_json(sessions)

    @api.post("/api/predict", openapi_extra=_PICTURE)
    async def predict(request: Request) -> Json:
        """The answer for a posted picture, with the keys of `fewcam predict --json` and the class's number."""
        frame = await _posted(request)
        for _ in range(READY_SECONDS * 50):
            if ready := await run(commands.settled_fit):
                pipeline = Pipeline(session.snapshot.project.task.form)
                watch = Watch(ready[1], zones=session.snapshot.contents.zones)
                return result_json(
                    await asyncio.wrap_future(_PREDICTOR.submit(pipeline.predict, frame, ready[0], watch))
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

    @api.get("/api/classes")
    async def list_classes() -> list[Json]:
        """Each class's number, name, shots and boxes."""
        return classes_json(session.snapshot)

    @api.post("/api/classes", status_code=201)
    async def add_class(body: Named) -> Json:
        """Add an empty class. The body is {"name": "mug"}."""
        return described(await run(commands.add_named_class, body.name))

    @api.patch("/api/classes/{number}")
    async def rename_class(number: int, body: Named) -> Json:
        """Rename a class. The body is {"name": "cup"}."""
        await run(commands.rename_class, described(number)["number"], body.name)
        return described(number)

    @api.delete("/api/classes/{number}", status_code=204)
    async def remove_class(number: int) -> None:
        """Remove a class and its shots. Undo brings them back."""
        await run(commands.remove_class, described(number)["number"])

    @api.post("/api/classes/{number}/shots", status_code=201, openapi_extra=_PICTURE)
    async def teach_picture(
        number: int, request: Request, boxes: Boxes = (), zones: Zones = (), gesture: Gesture = ""
    ) -> Json:
        """Teach a posted picture. It is on disk when the answer comes."""
        return await teach(described(number)["number"], await _posted(request), boxes, gesture, zones)

    @api.post("/api/classes/{number}/capture", status_code=201)
    async def teach_live_frame(
        number: int,
        boxes: Boxes = (),
        zones: Zones = (),
        gesture: Gesture = "",
        keyboard: Annotated[
            bool, Query(description="A key asked for it, so refuse if an action may have pressed that.")
        ] = False,
    ) -> Json:
        """Teach the camera's newest frame. It is on disk when the answer comes."""
        if keyboard and session.actions.keyboard.busy:
            raise HTTPException(409, "An action has just pressed a key, so that key teaches nothing.")
        return await teach(described(number)["number"], live_frame(), boxes, gesture, zones)

    @api.post("/api/undo")
    async def undo() -> list[Json]:
        """Take back the last change, and list the classes."""
        await run(commands.undo)
        return classes_json(session.snapshot)

    @api.get("/api/tally")
    async def tally() -> list[Json]:
        """How many objects of each class have passed. Class 0 is "none of these"."""
        return tally_json(session.snapshot)

    @api.delete("/api/tally", status_code=204)
    async def reset_tally() -> None:
        """Start the tally and the counts of crossings afresh."""
        await run(commands.reset_counts)

    @api.get("/api/media/{name}", response_class=Response)
    async def media(name: str) -> Response:
        """The sound or picture that an action message names."""
        if (data := session.actions.media.get(name)) is None:
            raise HTTPException(404, "No action has such a sound or picture.")
        return Response(data, media_type="audio/wav" if data.startswith(b"RIFF") else "image/jpeg")

    @api.get("/frame.jpg", response_class=Response)
    async def frame() -> Response:
        """The camera's newest frame, at most 640 pixels wide or high."""
        return Response(broadcast.jpeg(live_frame()), media_type="image/jpeg")

    @api.get("/preview.mjpg", response_class=StreamingResponse)
    async def preview() -> StreamingResponse:
        """The same as MJPEG, for an img element."""
        return StreamingResponse(broadcast.preview(), media_type="multipart/x-mixed-replace; boundary=frame")

    @api.websocket("/ws")
    async def stream(socket: WebSocket) -> None:
        await socket.accept()
        sending = asyncio.create_task(_send_all(socket, broadcast))
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            sending.cancel()

    add_zone_routes(api, session, run)
    add_pages(api)
    return api


async def _send_all(socket: WebSocket, broadcast: Broadcast) -> None:
    with broadcast.mailbox() as mailbox, contextlib.suppress(WebSocketDisconnect, RuntimeError):
        async for text in mailbox.messages():
            await socket.send_text(text)
        await socket.close(1013, "Too many messages were waiting.")


async def _posted(request: Request) -> Frame:
    if request.headers.get("content-type", "").startswith("multipart/"):
        async with request.form(max_files=1) as form:
            data = b"".join([await each.read() for each in form.values() if isinstance(each, UploadFile)])
    else:
        data = await request.body()
    return await asyncio.wrap_future(_DECODER.submit(_decoded, data))


def _decoded(data: bytes) -> Frame:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "upload")).write_bytes(data)
        try:
            return read_frame(path, name="the upload")
        except PictureError as error:
            cause = str(error)
    # The first error's traceback holds the half-decoded picture, which must go before the next is decoded.
    raise PictureError(cause)


def _corners(text: str, frame: Frame) -> Corners:
    with contextlib.suppress(ValueError):
        left, top, width, height = map(float, text.split(","))
        if corners := clipped(
            [
                number / side
                for number, side in zip((left, top, left + width, top + height), frame.size * 2, strict=True)
            ]
        ):
            return corners
    raise UsageError(f"A box is left,top,width,height in pixels, and lies in the picture. {text[:40]!r} does not.")
