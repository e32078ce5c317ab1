"""Receiving the body of a request, within limits of size and time."""

import asyncio
import time

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import Message, Receive

MAX_UPLOAD_BYTES = 20 * 10**6
MAX_JSON_BYTES = 10**6
"""Parsed, JSON can take twenty times its length."""

UPLOAD_SECONDS = 30


def too_many() -> HTTPException:
    """The header tells the page that nothing was done, so that it may ask again."""
    return HTTPException(503, "Too many clients are being served. Try again in a moment.", {"Retry-After": "1"})


class Upload:
    def __init__(self, request: HTTPConnection, receive: Receive) -> None:
        is_file = request.scope["path"].rstrip("/").endswith(("/predict", "/shots", "/upload"))
        self._limit = MAX_UPLOAD_BYTES if is_file else MAX_JSON_BYTES
        if (length := request.headers.get("content-length", "")).isdecimal():
            self._check(int(length))
        self.arriving, self._gave_way, self._replayed = True, False, False
        self._receive, self._body, self._began = receive, bytearray(), time.monotonic()
        self._timeout = asyncio.timeout(UPLOAD_SECONDS)

    def bytes_per_second(self) -> float:
        return len(self._body) / max(time.monotonic() - self._began, 1e-3)

    def give_way(self) -> None:
        """Ends `read` with a refusal."""
        self._gave_way = True
        if not self._timeout.expired():
            self._timeout.reschedule(0)

    async def read(self) -> bool:
        """False if the client went away."""
        try:
            async with self._timeout:
                while (message := await self._receive())["type"] == "http.request" and not self._gave_way:
                    self._body += message.get("body", b"")
                    self._check(len(self._body))
                    if not message.get("more_body"):
                        return True
        except TimeoutError:
            if not self._gave_way:
                raise HTTPException(408, f"An upload must arrive within {UPLOAD_SECONDS} seconds.") from None
        finally:
            self.arriving = False
        if self._gave_way:
            raise too_many()
        return False

    async def replay(self) -> Message:
        """The application's `receive`."""
        if self._replayed:
            return await self._receive()
        self._replayed, body, self._body = True, bytes(self._body), bytearray()
        return {"type": "http.request", "body": body}

    def _check(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(413, f"This upload can be {self._limit // 10**6} MB at most.")
