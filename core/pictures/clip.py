"""A few seconds of video, as one shot: JPEG pictures in a row (Motion JPEG), each with its time in a comment."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from ..arrays import Picture
from ..errors import PictureError

SUFFIX = ".mjpeg"
MAX_SECONDS = 20
RATE, SIDE = 15, 640
"""The most pictures a second that are kept, and their longest side."""
PREVIEW_PICTURES = 24

_START = b"\xff\xd8\xff"
_TIME = re.compile(rb"fewcam at (\d{1,5}) ms")
_HEADER_BYTES = 64


@dataclass(frozen=True)
class Clip:
    jpegs: tuple[bytes, ...] = ()
    times: tuple[float, ...] = ()
    """In seconds from the first."""

    @property
    def seconds(self) -> float:
        return self.times[-1] if self.times else 0.0

    @property
    def data(self) -> bytes:
        """To a reader of stills, this is the first picture."""
        return b"".join(self.jpegs)

    @staticmethod
    def of_data(data: bytes) -> "Clip":
        jpegs = tuple(_START + rest for rest in data.split(_START)[1:])
        marks = [_TIME.search(jpeg[:_HEADER_BYTES]) for jpeg in jpegs]
        times = tuple(int(mark[1]) / 1000 for mark in marks if mark)
        if not jpegs or len(times) < len(jpegs) or times != tuple(sorted(times)):
            raise PictureError("its pictures are damaged")
        return Clip(jpegs, times)

    @staticmethod
    def of_pictures(timed: Iterable[tuple[float, Picture]], name: str) -> "Clip":
        clip = Clip()
        for time, picture in timed:
            if time > MAX_SECONDS:
                raise PictureError(f"{name} lasts more than {MAX_SECONDS} seconds. Cut it down to one movement.")
            clip = clip.extended(picture, time)
        if len(clip.jpegs) < 2:
            raise PictureError(f"{name} is a still picture, and a take is a video of one movement.")
        return clip

    def extended(self, picture: Picture, time: float) -> "Clip":
        """A picture that comes too soon after the last is left out."""
        if self.times and time < self.seconds + 0.8 / RATE:
            return self
        image = Image.fromarray(picture)
        image.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR)
        return Clip((*self.jpegs, _stamped(image, time, 90)), (*self.times, round(time, 3)))

    def picture(self, index: int) -> Picture:
        try:
            return np.asarray(Image.open(io.BytesIO(self.jpegs[index]), formats=["JPEG"]).convert("RGB"))
        except (OSError, Image.DecompressionBombError) as error:
            raise PictureError("its pictures are damaged") from error

    def checked(self) -> "Clip":
        """Raises PictureError now, if any of its pictures would later."""
        for index in range(len(self.jpegs)):
            self.picture(index)
        return self

    def index_at(self, time: float) -> int:
        return max(bisect_right(self.times, time) - 1, 0)

    def preview(self, side: int) -> "Clip":
        """Fewer pictures, small and square."""
        indexes = range(0, len(self.jpegs), -(-len(self.jpegs) // PREVIEW_PICTURES))
        small = (ImageOps.pad(Image.fromarray(self.picture(at)), (side, side), color="grey") for at in indexes)
        times = tuple(self.times[at] for at in indexes)
        return Clip(tuple(_stamped(image, time, 70) for image, time in zip(small, times, strict=True)), times)


def _stamped(image: Image.Image, time: float, quality: int) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=quality, comment=f"fewcam at {1000 * time:.0f} ms")
    return file.getvalue()
