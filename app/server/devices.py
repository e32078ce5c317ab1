"""The devices that send their own cameras' frames."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from fastapi import HTTPException

from ...core.arrays import Picture
from ...core.pictures.frame import Frame
from ..session.guest import Guest
from ..session.session import Session
from ..sources.browser import LOST_SECONDS, BrowserSource

MAX_DEVICES = 32
FORGET_SECONDS = 10


@dataclass(eq=False)
class Device:
    frame: Frame
    guest: Guest | None = None
    """None while its frames are the session's."""
    busy: int = 0
    """While it records a take or waits for an answer, its frames are kept but not answered."""
    count: itertools.count = field(default_factory=lambda: itertools.count(1))

    @contextlib.contextmanager
    def occupied(self) -> Iterator[None]:
        self.busy += 1
        try:
            yield
        finally:
            self.busy -= 1


class Devices:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._devices: dict[str, Device] = {}

    def get(self, name: str) -> Device | None:
        return self._devices.get(name)

    def frame_of(self, name: str) -> Frame | None:
        """A device that has stopped sending has none, so that no old picture is taught. Answers may be slow."""
        device = self.get(name)
        return device.frame if device and (device.busy or _age(device) < 2 * LOST_SECONDS) else None

    def put(self, name: str, pixels: Picture) -> Device:
        if not isinstance(source := self._session.source, BrowserSource):
            raise HTTPException(409, "This project has a camera of its own. To use this one, give --source browser.")
        self._devices = {key: each for key, each in self._devices.items() if each.busy or _age(each) < FORGET_SECONDS}
        if name not in self._devices and len(self._devices) >= MAX_DEVICES:
            raise HTTPException(503, f"{MAX_DEVICES} devices are sending their cameras, and fewcam takes no more.")
        device = self._devices.setdefault(name, Device(Frame(pixels, source.address, 0)))
        leading = source.offer(name, pixels)
        device.frame = leading or Frame(pixels, source.address, next(device.count))
        device.guest = None if leading else device.guest or self._session.guest()
        return device


def _age(device: Device) -> float:
    return time.monotonic() - device.frame.taken
