"""Reading a camera, with the same settings each time that it is opened."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Picture
from ...core.errors import FewcamError, SourceError
from ...core.pictures.opencv import cv2
from ...core.pictures.video import Frame, next_picture
from .camera_settings import USUAL_SIZE, CameraSettings
from .cameras import BACKEND, Camera, find_camera

SETTLING_SECONDS, FOCUSING_SECONDS = 0.5, 2.0
"""A camera's first frames are dark. Before a value is read to be locked, it gets longer."""

FROZEN_SECONDS = 3.0


@dataclass(frozen=True)
class _Control:
    """OpenCV's properties for a value and for its automatic switch, with that switch's positions."""

    value: int
    switch: int
    off: int = 0
    on: int = 1


_CONTROLS = {
    "exposure": _Control(
        cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE, *((1, 3) if BACKEND == cv2.CAP_V4L2 else ())
    ),
    "focus": _Control(cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_AUTOFOCUS),
    "white-balance": _Control(cv2.CAP_PROP_WB_TEMPERATURE, cv2.CAP_PROP_AUTO_WB),
}


class CameraSource:
    """Its address comes to hold the values that it locked, so that a project gets the same ones back."""

    def __init__(self, settings: CameraSettings, skip: Callable[[FewcamError], None]) -> None:
        self.title = f"Camera {settings.wanted}" if settings.wanted.isdecimal() else settings.wanted
        self._settings, self._skip = settings, skip
        self._known_as = settings.wanted

    @property
    def address(self) -> str:
        return self._settings.address

    def frames(self) -> Iterator[Frame]:
        camera = find_camera(self._known_as)
        capture, locked = cv2.VideoCapture(camera.index, BACKEND), []
        try:
            self._start(capture, camera)
            self._known_as = camera.address.removeprefix("camera:")  # Plugged in again, it may get another index.
            locked = self._lock(capture, camera)
            for index, pixels in enumerate(_until_frozen(capture)):
                yield Frame(pixels, f"camera:{self._settings.wanted}", index)
        finally:
            for control in locked:  # A driver keeps its settings for the next program.
                capture.set(control.switch, control.on)
            capture.release()
        raise SourceError(f"The camera {camera.name} stopped. Check its cable.")

    def _start(self, capture: cv2.VideoCapture, camera: Camera) -> None:
        size = self._settings.size
        # Until they are asked for MJPG, most webcams send raw pixels, and manage 5 frames a second at 720p.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        if (first := next_picture(capture)) is None:
            raise SourceError(
                f"The camera {camera.name} gives no picture. Close any other program that is using it, "
                "and check that this one is allowed to."
            )
        if size not in (USUAL_SIZE, given := (first.shape[1], first.shape[0])):
            self._skip(SourceError("The camera {} has no {}x{}, so it gives {}x{}.".format(camera.name, *size, *given)))
            self._settings = replace(self._settings, size=given)
        settled = time.monotonic() + (FOCUSING_SECONDS if None in self._settings.locks.values() else SETTLING_SECONDS)
        while time.monotonic() < settled and next_picture(capture) is not None:
            pass

    def _lock(self, capture: cv2.VideoCapture, camera: Camera) -> list[_Control]:
        held = {}
        for name, wanted in self._settings.locks.items():
            control = _CONTROLS[name]
            value = capture.get(control.value) if wanted is None else wanted
            if capture.set(control.switch, control.off) and capture.set(control.value, value):
                held[name] = value
            elif next_picture(capture) is None:  # It is the camera that has gone, and not the lock.
                return []
            else:
                capture.set(control.switch, control.on)
                self._skip(SourceError(f"The driver of the camera {camera.name} cannot lock its {name}."))
        self._settings = replace(self._settings, locks=held)
        return [_CONTROLS[name] for name in held]


def _until_frozen(capture: cv2.VideoCapture) -> Iterator[Picture]:
    """Some drivers repeat their last frame after the cable is pulled, and still report success.

    A sensor's noise never repeats. A covered lens does give one flat colour, and a virtual camera may never change.
    """
    last, changed_at = None, np.inf
    while (pixels := next_picture(capture)) is not None:
        sample = pixels[::8, ::8]
        if last is not None and not np.array_equal(sample, last):
            changed_at = time.monotonic()
        elif time.monotonic() > changed_at + FROZEN_SECONDS and (sample != sample[0, 0]).any():
            return
        last = sample
        yield pixels
