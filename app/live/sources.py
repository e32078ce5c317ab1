"""Where frames come from, by the name that a user gives it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from ...core.errors import FewcamError, PictureError, SourceError, UsageError
from ...core.pictures.folders import PICTURE_SUFFIXES, Skip, is_video, walk
from ...core.pictures.opencv import cv2
from ...core.pictures.stills import read_picture
from ...core.pictures.video import Frame, captured_pictures, frame_seconds, video_frames
from .addresses import is_url, without_secrets
from .camera_settings import parse_camera
from .camera_source import CameraSource
from .demo import demo_frames

SLIDE_SECONDS = 2.0
STREAM_TIMEOUT_SECONDS = 5
_SCHEMES = ("rtsp", "rtsps", "http", "https")


class Source(Protocol):
    @property
    def address(self) -> str:
        """What a project stores. It never holds a password."""
        ...

    @property
    def title(self) -> str: ...

    @property
    def frames(self) -> Callable[[], Iterator[Frame]]:
        """Opens the source anew. A file's frames end; a camera's end in a SourceError."""
        ...


@dataclass(frozen=True)
class _Fixed:
    address: str
    title: str
    frames: Callable[[], Iterator[Frame]]


def is_path(text: str) -> bool:
    return not (text == "demo" or text.startswith("camera:") or is_url(text))


def parse_source(text: str, skip: Callable[[FewcamError], None]) -> Source:
    """`skip` hears of a folder's unreadable pictures, and of settings that a camera lacks."""
    if is_path(text):
        return _path_source(Path(text).expanduser(), skip)
    if text == "demo":
        return _Fixed(text, "Demo scene", demo_frames)
    if text.startswith("camera:"):
        return CameraSource(parse_camera(text), skip)
    address = without_secrets(text)
    if text.partition(":")[0].lower() not in _SCHEMES:
        raise UsageError(f"Cannot open {address}: a stream's address starts with rtsp://, http:// or https://.")
    return _Fixed(address, address, partial(_stream_frames, text))


def _path_source(path: Path, skip: Skip) -> Source:
    if not path.exists():
        raise SourceError(f"There is no video or folder at {path}. A source can also be camera:0, demo or a URL.")
    frames = partial(video_frames, path) if is_video(path) and not path.is_dir() else partial(_slides, path, skip)
    return _Fixed(str(path.absolute()), path.absolute().name, frames)


def _slides(path: Path, skip: Skip) -> Iterator[Frame]:
    if not path.is_dir():
        yield Frame(read_picture(path), str(path), seconds=SLIDE_SECONDS)
        return
    shown = False
    for file in walk(path, PICTURE_SUFFIXES, skip):
        try:
            yield Frame(read_picture(file), str(file), seconds=SLIDE_SECONDS)
            shown = True
        except PictureError as error:
            skip(error)
    if not shown:
        raise SourceError(f"The folder {path} holds no readable pictures.")


def _stream_frames(url: str) -> Iterator[Frame]:
    address = without_secrets(url)
    scheme, _, rest = url.partition(":")
    # Without time-outs, a read blocks for ever once the other end has gone.
    limit = STREAM_TIMEOUT_SECONDS * 1000
    timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, limit, cv2.CAP_PROP_READ_TIMEOUT_MSEC, limit]
    capture = cv2.VideoCapture(f"{scheme.lower()}:{rest}", cv2.CAP_FFMPEG, timeouts)
    # A video file on a web server has a length, and would arrive as fast as the network allows.
    seconds = frame_seconds(capture) if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0 else 0
    index = -1
    for index, pixels in enumerate(captured_pictures(capture)):
        yield Frame(pixels, address, index, seconds)
    if index < 0:
        raise SourceError(f"No picture from {address}. Check the address, and its password, which is never stored.")
    if not seconds:
        raise SourceError(f"The stream {address} stopped. Check the camera and the network.")
