"""Handing a session's frames and events to many clients, each at its own pace."""

import asyncio
import contextlib
import json
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from typing import Any

from ...core.events.kinds import ObjectPassed, StateChanged
from ...core.pictures.frame import Frame
from ...core.pictures.opencv import cv2
from ...core.pictures.stills import scaled_size
from ...core.pictures.zone import MAX_ZONES
from ...core.results import Result
from ..session import events
from ..session.session import Session
from ..session.snapshot import Snapshot

PREVIEW_SIDE, PREVIEW_RATE = 640, 15
MAX_BACKLOG = 256 + 2 * MAX_ZONES
"""A client that has so many events waiting is let go."""


def result_json(result: Result) -> dict[str, Any]:
    return {**result.as_dict(), "class": result.class_number, **result.shapes.as_dict()}


def classes_json(snapshot: Snapshot) -> list[dict[str, Any]]:
    return [
        {"number": each.number, "name": each.name, "shots": len(each.shots), "boxes": each.boxes}
        for each in snapshot.contents.classes
    ]


def zones_json(snapshot: Snapshot) -> list[dict[str, Any]]:
    return [
        {"name": each.name, "points": each.points, "classes": sorted(each.classes), "expected": each.expected}
        for each in snapshot.contents.zones
    ]


def tally_json(snapshot: Snapshot) -> list[dict[str, Any]]:
    names = {each.number: each.name for each in snapshot.contents.classes}
    return [{"class": number, "label": names.get(number), "count": count} for number, count in snapshot.tally]


def state_json(snapshot: Snapshot) -> dict[str, Any]:
    source, task = snapshot.source, snapshot.project.task
    return {
        "project": snapshot.project.path.stem,
        "task": task.name,
        "hint": task.hint,
        "taught_with_boxes": task.rules.boxes,
        "fixed_classes": bool(task.rules.fixed_classes),
        "model_ready": snapshot.model is not None,
        "camera_ready": bool(source and source.live),
        "trouble": source and source.trouble,
        "classes": classes_json(snapshot),
        "zones": zones_json(snapshot),
        "hold": snapshot.hold,
        "undo": snapshot.contents.undo,
        "tally": tally_json(snapshot),
    }


class Mailbox:
    """A result replaces an earlier one that is still waiting. Every other message is kept."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, str]] = deque()
        self._news = asyncio.Event()

    def put(self, kind: str, text: str) -> None:
        if kind == "result":
            self._waiting = deque(each for each in self._waiting if each[0] != kind)
        if len(self._waiting) <= MAX_BACKLOG:
            self._waiting.append((kind, text))
        self._news.set()

    async def messages(self) -> AsyncIterator[str]:
        while len(self._waiting) <= MAX_BACKLOG:
            if self._waiting:
                yield self._waiting.popleft()[1]
            else:
                self._news.clear()
                await self._news.wait()


class Broadcast:
    """Each message and each JPEG is made once, however many clients there are, and only if there is one."""

    def __init__(self, session: Session, loop: asyncio.AbstractEventLoop) -> None:
        self.closed = False
        self._session, self._loop = session, loop
        self._mailboxes: set[Mailbox] = set()
        self._jpeg: tuple[Frame | None, bytes] = None, b""

    @contextlib.contextmanager
    def mailbox(self) -> Iterator[Mailbox]:
        self._mailboxes.add(mailbox := Mailbox())
        mailbox.put("state", json.dumps({"type": "state", **state_json(self._session.snapshot)}))
        try:
            yield mailbox
        finally:
            self._mailboxes.discard(mailbox)

    def handle(self, event: events.Event) -> None:
        """The session's subscriber."""
        if self._mailboxes and not self.closed and (message := self._message(event)):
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

    def _deliver(self, kind: str, text: str) -> None:
        for mailbox in self._mailboxes:
            mailbox.put(kind, text)

    def _message(self, event: events.Event) -> dict[str, Any] | None:
        match event:
            case events.Answer(result, held=None) if processed := self._session.processed:
                frame = processed.frame
                region = [*frame.origin_of(processed.region), *processed.picture.shape[1::-1]]
                return {
                    "type": "result",
                    **result_json(result),
                    "summary": result.prediction.summary,
                    "size": frame.size,
                    "shrunk": frame.pixels.shape[1::-1],
                    "region": region,
                }
            case ObjectPassed(result):
                return {"type": "object", **result_json(result)}
            case StateChanged(result, str() as zone):
                return {"type": "zone", "zone": zone, **result_json(result)}
            case events.ActionFired(number, name, actions, zone=zone):
                return {
                    "type": "action",
                    "class": number,
                    "label": name,
                    "say": actions.say,
                    "sound": actions.sound or None,
                    "picture": actions.picture or None,
                    **({"zone": zone} if zone else {}),
                }
            case (
                events.ContentsChanged()
                | events.HoldChosen()
                | events.TallyChanged()
                | events.SourceState()
                | events.ModelInUse()
            ):
                return {"type": "state", **state_json(self._session.snapshot)}
        return None
