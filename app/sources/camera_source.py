"""Reading a camera, with the same settings each time that it is opened."""

import collections
import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Picture
from ...core.errors import FewcamError, SourceError
from ...core.pictures.frame import Frame, Frames
from ...core.pictures.opencv import cv2
from ...core.pictures.video import next_picture
from . import rpicam
from .camera_settings import DEFAULT_SIZE, CameraSettings
from .cameras import Camera, find_camera, list_cameras

SETTLING_SECONDS, FOCUSING_SECONDS = 0.5, 2.0
"""A camera's first frames are dark. Before a value is read to be locked, it gets longer."""

STARTING_SECONDS, GAP_SECONDS = 5.0, 2.0
"""How long reads may fail: at first, as they do on macOS, and later, when some frames come damaged."""

FROZEN_SECONDS = 3.0
CLOSING_SECONDS = 10.0

_in_use: dict[int, threading.Lock] = collections.defaultdict(threading.Lock)


@dataclass(frozen=True)
class _Control:
    """OpenCV's properties for a value and for its automatic switch, with that switch's positions."""

    value: int
    switch: int
    off: int = 0
    on: int = 1


def _control(name: str, backend: int) -> _Control:
    temperature = cv2.CAP_PROP_WHITE_BALANCE_BLUE_U if backend == cv2.CAP_DSHOW else cv2.CAP_PROP_WB_TEMPERATURE
    positions = (1, 3) if backend == cv2.CAP_V4L2 else ()
    return {
        "exposure": _Control(cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE, *positions),
        "focus": _Control(cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_AUTOFOCUS),
        "white-balance": _Control(temperature, cv2.CAP_PROP_AUTO_WB),
    }[name]


class CameraSource:
    """Its address comes to hold the values that it locked, so that a project gets the same ones back."""

    def __init__(self, settings: CameraSettings, skip: Callable[[FewcamError], None]) -> None:
        self.title = f"Camera {settings.wanted}" if settings.wanted.isdecimal() else settings.wanted
        self._settings, self._skip = settings, skip
        self._known_as = settings.wanted

    @property
    def address(self) -> str:
        return self._settings.address

    def frames(self) -> Frames:
        camera = find_camera(self._known_as)
        if camera.module is not None:
            yield from self._module_frames(camera.module)
            return
        with _opened(camera) as capture:
            self._start(capture, camera)
            self._known_as = camera.address.removeprefix("camera:")  # Plugged in again, it may get another index.
            locked = self._lock(capture, camera)
            try:
                for index, pixels in enumerate(_until_unplugged(capture, camera)):
                    yield Frame(pixels, f"camera:{self._settings.wanted}", index)
            finally:
                for control in locked:  # A driver keeps its settings for the next program.
                    capture.set(control.switch, control.on)
        raise SourceError(f"The camera {camera.name} stopped. Check its cable.")

    def _module_frames(self, module: int) -> Frames:
        if self._settings.locks:
            self._skip(SourceError("fewcam cannot lock the settings of a Pi's camera."))
            self._settings = replace(self._settings, locks={})
        with contextlib.closing(rpicam.pictures(module, self._settings.size)) as pictures:
            for index, pixels in enumerate(pictures):
                yield Frame(pixels, f"camera:{self._settings.wanted}", index)

    def _start(self, capture: cv2.VideoCapture, camera: Camera) -> None:
        size = self._settings.size
        sides = [(cv2.CAP_PROP_FRAME_WIDTH, size[0]), (cv2.CAP_PROP_FRAME_HEIGHT, size[1])]
        # Until they are asked for MJPG, most webcams send raw pixels, and manage 5 frames a second at 720p.
        codec = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))]
        # DirectShow forgets the codec at each change of size.
        for name, value in sides + codec if camera.backend == cv2.CAP_DSHOW else codec + sides:
            capture.set(name, value)
        if (first := _awaited_picture(capture, STARTING_SECONDS)) is None:
            raise SourceError(
                f"The camera {camera.name} gives no picture. Close any other program that is using it, "
                "and check that this one is allowed to."
            )
        if size not in (DEFAULT_SIZE, given := (first.shape[1], first.shape[0])):
            self._skip(SourceError("The camera {} has no {}x{}, so it gives {}x{}.".format(camera.name, *size, *given)))
            self._settings = replace(self._settings, size=given)
        settled = time.monotonic() + (FOCUSING_SECONDS if None in self._settings.locks.values() else SETTLING_SECONDS)
        while time.monotonic() < settled and next_picture(capture) is not None:
            pass

    def _lock(self, capture: cv2.VideoCapture, camera: Camera) -> list[_Control]:
        held = {}
        for name, wanted in self._settings.locks.items():
            control = _control(name, camera.backend)
            value = capture.get(control.value) if wanted is None else wanted
            if capture.set(control.switch, control.off) and capture.set(control.value, value):
                held[name] = value
            elif _awaited_picture(capture, GAP_SECONDS) is None:  # It is the camera that has gone, and not the lock.
                return []
            else:
                capture.set(control.switch, control.on)
                self._skip(SourceError(f"The driver of the camera {camera.name} cannot lock its {name}."))
        self._settings = replace(self._settings, locks=held)
        return [_control(name, camera.backend) for name in held]


@contextlib.contextmanager
def _opened(camera: Camera) -> Iterator[cv2.VideoCapture]:
    """DirectShow shares one device between captures, so an old one that closed late would stop the new one."""
    if not (lock := _in_use[camera.index]).acquire(timeout=CLOSING_SECONDS):
        raise SourceError(f"The driver of the camera {camera.name} has hung. Unplug the camera, and plug it in again.")
    with contextlib.ExitStack() as closing:
        closing.callback(lock.release)
        capture = cv2.VideoCapture(camera.index, camera.backend)
        closing.callback(capture.release)
        yield capture


def _awaited_picture(capture: cv2.VideoCapture, seconds: float) -> Picture | None:
    deadline = time.monotonic() + seconds
    while (picture := next_picture(capture)) is None and capture.isOpened() and time.monotonic() < deadline:
        time.sleep(0.02)
    return picture


def _until_unplugged(capture: cv2.VideoCapture, camera: Camera) -> Iterator[Picture]:
    """Some drivers repeat their last frame after the cable is pulled, and still report success.

    So does a virtual camera or an HDMI grabber that shows a still picture, but that one stays on the system's list.
    """
    last, checked_at = None, time.monotonic()
    while (pixels := _awaited_picture(capture, GAP_SECONDS)) is not None:
        sample = pixels[::8, ::8]
        if last is None or not np.array_equal(sample, last):
            checked_at = time.monotonic()
        elif time.monotonic() > checked_at + FROZEN_SECONDS:
            if camera.name not in (each.name for each in list_cameras()):
                return
            checked_at = time.monotonic()
        last = sample
        yield pixels
