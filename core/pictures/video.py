"""Frames from video files, and from anything else that OpenCV has opened."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ..arrays import Picture
from ..errors import PictureError
from .frame import Frame, Frames
from .opencv import cv2


def next_picture(capture: cv2.VideoCapture) -> Picture | None:
    """Not by `read`, which passes off an unfilled buffer as a picture when DirectShow times out."""
    try:
        succeeded, bgr = capture.retrieve() if capture.grab() else (False, None)
    except cv2.error:  # A camera has sent an empty JPEG.
        return None
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB).astype("uint8", copy=False) if succeeded and bgr is not None else None


def captured_pictures(capture: cv2.VideoCapture) -> Iterator[Picture]:
    """RGB pictures until the capture gives no more. Releases it afterwards."""
    try:
        while (picture := next_picture(capture)) is not None:
            yield picture
    finally:
        capture.release()


def frame_seconds(capture: cv2.VideoCapture) -> float:
    """Some containers state no frame rate, or the rate of their clock instead."""
    rate = capture.get(cv2.CAP_PROP_FPS)
    return 1 / (rate if 0 < rate <= 240 else 30)


def video_frames(path: Path, name: str | None = None) -> Frames:
    """Every frame of a video file. `name` stands for the path in messages."""
    if not path.is_file():
        raise PictureError(f"Cannot read {path}: there is no such file.")
    # FFmpeg would take a relative name with a colon in it for a protocol.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # A phone's video, upright. Some releases leave this off.
    seconds = frame_seconds(capture)
    index = -1
    for index, (pixels, following) in enumerate(
        itertools.pairwise(itertools.chain(captured_pictures(capture), [None]))
    ):
        yield Frame(cast(Picture, pixels), str(path), index, seconds, last=following is None)
    if index < 0:
        raise PictureError(f"Cannot read {name or path}: it is not a video, or it is damaged.")
