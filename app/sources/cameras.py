"""Finding the cameras of this computer."""

import itertools
import sys
from collections import Counter
from dataclasses import dataclass

from ...core.errors import SourceError
from ...core.libraries import pip_command
from ...core.pictures.opencv import cv2
from . import rpicam

BACKENDS = {"win32": (cv2.CAP_DSHOW, cv2.CAP_MSMF), "darwin": (cv2.CAP_AVFOUNDATION,)}
"""In order of preference. The headless wheel for Windows is built without Media Foundation."""

SYSTEM = sys.platform
NO_BACKEND = "This build of OpenCV cannot open cameras. Run: " + pip_command(
    "install --force-reinstall opencv-python-headless"
)


@dataclass(frozen=True)
class Camera:
    index: int
    name: str
    address: str
    """By name, since indexes shift between boots, unless another camera has the same name."""
    backend: int
    module: int | None = None
    """Its number, if it is a Raspberry Pi's own."""


def camera_backend() -> int | None:
    return next(filter(cv2.videoio_registry.hasBackend, BACKENDS.get(SYSTEM, (cv2.CAP_V4L2,))), None)


def list_cameras() -> list[Camera]:
    from cv2_enumerate_cameras import enumerate_cameras  # It imports cv2, which must have its settings first.

    if (backend := camera_backend()) is None:
        return []
    listed = {each.index: each.name for each in enumerate_cameras(backend) if not rpicam.NOT_CAMERAS.match(each.name)}
    free = (index for index in itertools.count() if index not in listed)  # So that camera:0 is some camera.
    modules = {next(free): module for module in rpicam.modules()}
    names = listed | {index: f"Pi camera {rpicam.modules()[module]}" for index, module in modules.items()}
    copies = Counter(names.values())
    return [
        Camera(index, name, f"camera:{name if copies[name] == 1 else index}", backend, modules.get(index))
        for index, name in sorted(names.items())
    ]


def find_camera(wanted: str) -> Camera:
    """By index, by name, or by a part of the name."""
    if camera_backend() is None:
        raise SourceError(NO_BACKEND)
    cameras = list_cameras()
    if wanted.isdecimal():
        matches = [camera for camera in cameras if camera.index == int(wanted)]
    else:
        matches = [camera for camera in cameras if wanted.casefold() in camera.name.casefold()]
    if matches:
        return min(matches, key=lambda camera: camera.name != wanted)
    others = ", ".join(f"{camera.index} ({camera.name})" for camera in cameras)
    cure = f"The cameras here are {others}." if others else "Plug one in, or choose the source demo."
    raise SourceError(f"There is no camera {wanted}. {cure}")


def ask_permission() -> None:
    """Call this on the main thread, the only one from which macOS lets a program ask for the camera."""
    if SYSTEM == "darwin":
        cv2.VideoCapture(0, cv2.CAP_AVFOUNDATION).release()
