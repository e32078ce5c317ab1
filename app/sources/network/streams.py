"""The frames at a URL. FFmpeg reads whatever is not JPEG over HTTP."""

import contextlib
from urllib.parse import quote

from ....core.pictures.frame import Frame, Frames
from ....core.pictures.opencv import cv2
from ....core.pictures.video import captured_pictures, frame_seconds
from ...addresses import escaped_parts, without_secrets
from . import faults
from .http_camera import OtherFormat, http_pictures
from .rtsp import diagnosis


def stream_frames(url: str) -> Frames:
    if url.lower().startswith("http"):
        with contextlib.suppress(OtherFormat), contextlib.closing(http_pictures(url)) as pictures:
            for index, pixels in enumerate(pictures):
                yield Frame(pixels, without_secrets(url), index)
            raise faults.stopped(url)
    yield from _decoded_by_ffmpeg(url)


def _decoded_by_ffmpeg(url: str) -> Frames:
    address, login = escaped_parts(url)
    prefix = ":".join(quote(part, safe="") for part in login) + "@" if login else ""
    # Without time-outs, a read blocks for ever once the other end has gone.
    limit = round(faults.TIMEOUT_SECONDS * 1000)
    timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, limit, cv2.CAP_PROP_READ_TIMEOUT_MSEC, limit]
    capture = cv2.VideoCapture(address.replace("://", f"://{prefix}", 1), cv2.CAP_FFMPEG, timeouts)
    # A video file on a web server has a length, and would arrive as fast as the network allows.
    seconds = frame_seconds(capture) if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0 else 0
    index = -1
    for index, pixels in enumerate(captured_pictures(capture)):
        yield Frame(pixels, without_secrets(url), index, seconds)
    if index < 0:
        raise diagnosis(url) if address.startswith("rtsp:") else faults.no_video(url)
    if not seconds:
        raise faults.stopped(url)
