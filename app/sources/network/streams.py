"""The frames at a URL. FFmpeg reads whatever is not JPEG over HTTP."""

import contextlib
import os
from collections.abc import Callable
from urllib.parse import quote

from ....core.errors import FewcamError
from ....core.pictures.frame import Frame, Frames
from ....core.pictures.opencv import cv2
from ....core.pictures.video import captured_pictures, frame_seconds
from ...addresses import escaped_parts, without_secrets
from ...certificates import Untrusted
from . import faults
from .http_camera import NotHttp, OtherFormat, http_pictures
from .relay import tunnel, web_relay
from .rtsp import diagnosis

# Even after a redirect, FFmpeg makes no encrypted connection of its own. The other option is OpenCV's default.
_OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
os.environ[_OPTIONS] = f"{os.environ.get(_OPTIONS) or 'rtsp_flags;prefer_tcp'}|protocol_blacklist;tls"


def stream_frames(url: str, ask: Callable[[FewcamError], None]) -> Frames:
    """`ask` hears of a certificate that is not trusted."""
    speaks_http = url.lower().startswith("http")
    try:
        if speaks_http:
            try:
                with contextlib.closing(http_pictures(url)) as pictures:
                    for index, pixels in enumerate(pictures):
                        yield Frame(pixels, without_secrets(url), index)
                raise faults.stopped(url)
            except OtherFormat as other:
                speaks_http = not isinstance(other, NotHttp)
        yield from _decoded_by_ffmpeg(url, speaks_http)
    except Untrusted as error:
        ask(error)
        raise


def _decoded_by_ffmpeg(url: str, speaks_http: bool) -> Frames:
    address, login = escaped_parts(url)
    failures: list[Exception] = []
    with contextlib.ExitStack() as relays:
        try:
            if speaks_http:
                address, login = relays.enter_context(web_relay(url, address, failures.append)), None
            elif address.startswith(("rtsps:", "https:")):
                address = relays.enter_context(tunnel(address, failures.append))
        except ValueError as error:
            raise faults.failure(url, error) from None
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
        if refused := next((error for error in failures if isinstance(error, Untrusted)), None):
            raise refused
        if index < 0 and failures:
            raise faults.failure(url, failures[0])
        if index < 0:
            raise diagnosis(url, address) if address.startswith("rtsp:") else faults.no_video(url)
    if not seconds:
        raise faults.stopped(url)
