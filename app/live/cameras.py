"""Finding the cameras of this computer."""

import sys
from dataclasses import dataclass

from ...core.errors import SourceError
from ...core.pictures.opencv import cv2

BACKEND = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


@dataclass(frozen=True)
class Camera:
    index: int
    name: str
    address: str
    """By name, since indexes shift between boots, unless another camera has the same name."""


def list_cameras() -> list[Camera]:
    from cv2_enumerate_cameras import enumerate_cameras  # It imports cv2, which must have its settings first.

    found = sorted((camera.index, camera.name) for camera in enumerate_cameras(BACKEND))
    names = [name for _, name in found]
    return [Camera(index, name, f"camera:{name if names.count(name) == 1 else index}") for index, name in found]


def find_camera(wanted: str) -> Camera:
    """By index, by name, or by a part of the name."""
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
    if sys.platform == "darwin":
        cv2.VideoCapture(0, BACKEND).release()
