"""Finding and reading the cameras of this computer."""

import itertools
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

from ...core.errors import SourceError
from ...core.pictures.opencv import cv2
from ...core.pictures.video import Frame, captured_pictures

SETTLING_SECONDS = 0.5
"""A camera's first frames are dark, until its exposure has settled."""

_BACKEND = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


@dataclass(frozen=True)
class Camera:
    index: int
    name: str
    address: str
    """By name, since indexes shift between boots, unless another camera has the same name."""


def list_cameras() -> list[Camera]:
    from cv2_enumerate_cameras import enumerate_cameras  # It imports cv2, which must have its settings first.

    found = sorted((camera.index, camera.name) for camera in enumerate_cameras(_BACKEND))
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


def camera_frames(wanted: str) -> Iterator[Frame]:
    camera = find_camera(wanted)
    capture = cv2.VideoCapture(camera.index, _BACKEND)
    # Until they are asked for MJPG, most webcams send raw pixels, and manage 5 frames a second at this size.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
    pictures = captured_pictures(capture)
    if next(pictures, None) is None:
        raise SourceError(
            f"The camera {camera.name} gives no picture. Close any other program that is using it, "
            "and check that this one is allowed to."
        )
    settled = time.monotonic() + SETTLING_SECONDS
    for index, pixels in enumerate(itertools.dropwhile(lambda _: time.monotonic() < settled, pictures)):
        yield Frame(pixels, f"camera:{wanted}", index)
    raise SourceError(f"The camera {camera.name} stopped. Check its cable.")


def ask_permission() -> None:
    """Call this on the main thread, the only one from which macOS lets a program ask for the camera."""
    if sys.platform == "darwin":
        cv2.VideoCapture(0, _BACKEND).release()
