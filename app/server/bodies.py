"""Reading the picture or the sound that a request carries."""

import asyncio
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from fastapi import Request
from starlette.datastructures import UploadFile

from ...core.errors import FewcamError, PictureError
from ...core.pictures.frame import Frame
from ...core.pictures.stills import read_frame

T = TypeVar("T")

_DECODER = ThreadPoolExecutor(1, "upload decoder")
"""One file at a time: a small one can take 620 MB to decode."""

_BINARY = {"type": "string", "format": "binary"}
PICTURE_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "image/*": {"schema": _BINARY},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"picture": _BINARY}}},
        },
    }
}


async def posted_frame(request: Request) -> Frame:
    return await posted(request, lambda path: read_frame(path, name="the upload"))


async def posted(request: Request, read: Callable[[Path], T]) -> T:
    """From the request's body, or from the one file of its form."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        async with request.form(max_files=1) as form:
            data = b"".join([await each.read() for each in form.values() if isinstance(each, UploadFile)])
    else:
        data = await request.body()
    return await asyncio.wrap_future(_DECODER.submit(_decoded, data, read))


def _decoded(data: bytes, read: Callable[[Path], T]) -> T:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "upload")).write_bytes(data)
        try:
            return read(path)
        except FewcamError as error:
            cause = str(error).replace(str(path), "the upload")
    # The first error's traceback holds the half-decoded picture, which must go before the next is decoded.
    raise PictureError(cause)
