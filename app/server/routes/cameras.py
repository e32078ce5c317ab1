"""Frames out to those who watch, and in from devices' own cameras."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import FastAPI, Query, Request
from fastapi.responses import Response, StreamingResponse

from ....core.pictures.stills import decode_frame
from ..context import PREDICTOR, Context
from ..messages import Json, message_of

MAX_FRAME_PIXELS = 1920 * 1440

_DECODER = ThreadPoolExecutor(1, "frame decoder")
"""Apart from that of uploads, so that a large photograph stops no camera."""


def add_routes(api: FastAPI, context: Context) -> None:
    session, broadcast = context.session, context.broadcast

    @api.get("/frame.jpg", response_class=Response)
    async def frame() -> Response:
        """The camera's newest frame, at most 640 pixels wide or high."""
        return Response(broadcast.jpeg(context.live_frame()), media_type="image/jpeg")

    @api.get("/preview.mjpg", response_class=StreamingResponse)
    async def preview() -> StreamingResponse:
        """The same as MJPEG, for an img element."""
        return StreamingResponse(broadcast.preview(), media_type="multipart/x-mixed-replace; boundary=frame")

    @api.post("/api/frames")
    async def take_frame(
        request: Request,
        name: Annotated[
            str, Query(alias="device", min_length=1, max_length=64, description="A name that nobody else can guess.")
        ],
    ) -> Json:
        """With --source browser: a device's newest frame, as a JPEG. Send the next once this has been answered.

        One device leads, and its answers come through the WebSocket. Each of the others gets its own as messages here.
        """
        pixels = await asyncio.wrap_future(_DECODER.submit(decode_frame, await request.body(), MAX_FRAME_PIXELS))
        device = context.devices.put(name, pixels)
        frame, guest, messages = device.frame, device.guest, []
        if guest and not device.busy:
            with device.occupied():
                processed, events = await asyncio.wrap_future(PREDICTOR.submit(guest.answer, frame))
            messages = [message for event in events if (message := message_of(event, session.snapshot, processed))]
        return {"leads": guest is None, "frame": frame.index, "messages": messages}
