"""One picture from a source."""

import time
from collections.abc import Generator
from dataclasses import dataclass, field

from ..arrays import Picture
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

    @property
    def still(self) -> bool:
        return self.index is None

    def origin_of(self, region: Region) -> tuple[int, int]:
        """The left and the top of what `within` returns."""
        return (0, 0) if self.still and not region.stills else region.box(*self.pixels.shape[1::-1])[:2]

    def within(self, region: Region) -> Picture:
        """The pixels to recognise or teach."""
        return region.cut_still(self.pixels) if self.still else region.cut(self.pixels)


Frames = Generator[Frame, None, None]
