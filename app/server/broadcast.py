"""Handing a session's frames and events to many clients, each at its own pace."""

import asyncio
import contextlib
import json
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator

from ...core.pictures.frame import Frame
from ...core.pictures.opencv import cv2
from ...core.pictures.stills import scaled_size
from ...core.pictures.zone import MAX_ZONES
from ..session import events
from ..session.session import Session
from .messages import message_of, state_json

PREVIEW_SIDE, PREVIEW_RATE = 640, 15
MAX_BACKLOG = 256 + 2 * MAX_ZONES
"""A client that has so many events waiting is let go."""
HEARTBEAT_SECONDS = 2


class Mailbox:
    """A result replaces an earlier one that is still waiting. Every other message is kept."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, str]] = deque()
        self._news = asyncio.Event()

    def put(self, kind: str, text: str) -> None:
        if kind == "result":
            self._waiting = deque(each for each in self._waiting if each[0] != kind)
        if not self.overflowed:
            self._waiting.append((kind, text))
        self._news.set()

    @property
    def overflowed(self) -> bool:
        return len(self._waiting) > MAX_BACKLOG

    async def get(self, seconds: float | None) -> str | None:
        """None if nothing has come in that time."""
        if not self._waiting:
            self._news.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), seconds)
        return self._waiting.popleft()[1] if self._waiting else None


class Broadcast:
    """Each message and each JPEG is made once, however many clients there are, and only if there is one."""

    def __init__(self, session: Session, loop: asyncio.AbstractEventLoop) -> None:
        self.closed = False
        self._session, self._loop = session, loop
        self._mailboxes: set[Mailbox] = set()
        self._jpeg: tuple[Frame | None, bytes] = None, b""

    async def messages(self, *, heartbeat: bool) -> AsyncGenerator[str]:
        """For one client. They end if it falls too far behind."""
        self._mailboxes.add(mailbox := Mailbox())
        mailbox.put("state", self._state())
        try:
            while not mailbox.overflowed:
                if text := await mailbox.get(HEARTBEAT_SECONDS if heartbeat else None):
                    yield text
                else:  # By this a client tells a network that has gone from one that is quiet.
                    yield self._state()
        finally:
            self._mailboxes.discard(mailbox)

    def handle(self, event: events.Event) -> None:
        """The session's subscriber."""
        session = self._session
        if self._mailboxes and not self.closed and (message := message_of(event, session.snapshot, session.processed)):
            self._loop.call_soon_threadsafe(self._deliver, message["type"], json.dumps(message))

    def jpeg(self, frame: Frame) -> bytes:
        if frame is not self._jpeg[0]:
            small = cv2.resize(frame.pixels, scaled_size(frame.pixels, min(PREVIEW_SIDE, max(frame.pixels.shape[:2]))))
            self._jpeg = (
                frame,
                cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 70])[
                    1
                ].tobytes(),
            )
        return self._jpeg[1]

    async def preview(self) -> AsyncIterator[bytes]:
        """All clients look at the same moments, and so share a frame's JPEG."""
        last, sent_at = None, 0.0
        yield b"--frame\r\n"
        while not self.closed:
            # A browser shows a picture only when the next has begun, so a still one is sent again.
            if (frame := self._session.frame) and (frame is not last or time.monotonic() > sent_at + 1):
                last, sent_at, jpeg = frame, time.monotonic(), self.jpeg(frame)
                yield b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n--frame\r\n" % (len(jpeg), jpeg)
            await asyncio.sleep(-time.monotonic() % (1 / PREVIEW_RATE))

    def _state(self) -> str:
        return json.dumps({"type": "state", **state_json(self._session.snapshot)})

    def _deliver(self, kind: str, text: str) -> None:
        for mailbox in self._mailboxes:
            mailbox.put(kind, text)
