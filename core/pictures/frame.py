"""One picture from a source."""

import time
from collections.abc import Generator
from dataclasses import dataclass, field

from ..arrays import Features, Picture
from .region import Region


@dataclass(frozen=True)
class Frame:
    pixels: Picture
    source: str
    """Where it came from. Never holds a password."""
    index: int | None = None
    """The source's own count, from 0. None for a still."""
    seconds: float = 0.0
    """How long to show it. 0 where the source keeps its own pace, as a camera does."""
    taken: float = field(default_factory=time.monotonic)
    """When it arrived."""
    full_size: tuple[int, int] | None = None
    """The width and height of a still that was shrunk as it was read."""
    last: bool = False
    """Whether it is known to end its source, as a video's last frame is."""

    @property
    def size(self) -> tuple[int, int]:
        """Its own width and height."""
        return self.full_size or (self.pixels.shape[1], self.pixels.shape[0])

    @property
    def time(self) -> float:
        """In seconds. A file has its own clock, however fast it is read."""
        return self.index * self.seconds if self.index is not None and self.seconds else self.taken

    @property
    def still(self) -> bool:
        return self.index is None

    def origin_of(self, region: Region) -> tuple[int, int]:
        """The left and the top of what `within` returns."""
        return (0, 0) if self.still and not region.stills else region.box(*self.pixels.shape[1::-1])[:2]

    def placed(self, shares: Features, region: Region) -> Features:
        """From shares of what `within` returns to shares of the whole. The last axis has x and y in turn."""
        points = shares.reshape(-1, 2) * self.within(region).shape[1::-1] + self.origin_of(region)
        return (points / self.pixels.shape[1::-1]).reshape(shares.shape)

    def pixel_box(self, corners: Features) -> tuple[int, int, int, int]:
        """From shares of the whole to left, top, width and height in its own pixels."""
        left, top, right, bottom = (corners.clip(0, 1) * (self.size * 2)).round().astype(int).tolist()
        left, top = min(left, self.size[0] - 1), min(top, self.size[1] - 1)
        return left, top, max(right - left, 1), max(bottom - top, 1)

    def shares_of(self, box: tuple[int, int, int, int]) -> tuple[float, float, float, float]:
        """The reverse of `pixel_box`."""
        (left, top, width, height), (across, down) = box, self.size
        return left / across, top / down, (left + width) / across, (top + height) / down

    def within(self, region: Region) -> Picture:
        """The pixels to recognise or teach."""
        return region.cut_still(self.pixels) if self.still else region.cut(self.pixels)


Frames = Generator[Frame, None, None]
