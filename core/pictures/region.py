"""The part of a frame that is looked at."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..arrays import Picture
from ..errors import UsageError

MIN_SIZE = 0.1
MIN_SIDE = 0.01


@dataclass(frozen=True)
class Region:
    """Relative to the frame, so that it outlives a change of resolution."""

    x: float = 0.5
    """The centre, as a share of the width."""
    y: float = 0.5
    """The centre, as a share of the height."""
    size: float = 0.85
    """The side of a square, as a share of the frame's shorter side."""
    sides: tuple[float, float] | None = None
    """Shares of the frame's width and height, for a rectangle in place of the square."""
    stills: bool = False
    """Whether it applies to stills too, and not only to cameras and videos."""

    @staticmethod
    def of_percentages(numbers: Sequence[float | str]) -> "Region":
        """Left, top, width and height. Someone who gives these means them for stills too."""
        with contextlib.suppress(TypeError, ValueError):
            left, top, width, height = (float(number) / 100 for number in numbers)
            pairs = (left, width), (top, height)
            if all(start >= 0 and side >= MIN_SIDE and start + side <= 1.0001 for start, side in pairs):
                return Region(left + width / 2, top + height / 2, sides=(width, height), stills=True)
        raise UsageError(
            "A region is its left, top, width and height, in percent of the picture, and must lie inside it. "
            "The left fifth is 0,0,20,100."
        )

    def shares(self, width: int, height: int) -> tuple[float, float]:
        """Of such a frame's width and height."""
        if self.sides:
            return min(max(self.sides[0], MIN_SIDE), 1.0), min(max(self.sides[1], MIN_SIDE), 1.0)
        side = min(max(self.size, MIN_SIZE), 1.0) * min(width, height)
        return side / width, side / height

    def inside(self, width: int, height: int) -> "Region":
        """The nearest region that lies wholly in such a frame."""
        across, down = self.shares(width, height)
        x, y = min(max(self.x, across / 2), 1 - across / 2), min(max(self.y, down / 2), 1 - down / 2)
        size = min(max(self.size, MIN_SIZE), 1.0)
        return replace(self, x=x, y=y, size=size, sides=self.sides and (across, down))

    def box(self, width: int, height: int) -> tuple[int, int, int, int]:
        """Left, top, width and height, in pixels."""
        region = self.inside(width, height)
        side = region.size * min(width, height)
        exact = (region.sides[0] * width, region.sides[1] * height) if region.sides else (side, side)
        across, down = (max(1, round(length)) for length in exact)
        left = min(max(round(region.x * width - across / 2), 0), width - across)
        top = min(max(round(region.y * height - down / 2), 0), height - down)
        return left, top, across, down

    def cut(self, frame: Picture) -> Picture:
        left, top, across, down = self.box(frame.shape[1], frame.shape[0])
        return frame[top : top + down, left : left + across]

    def cut_still(self, picture: Picture) -> Picture:
        return self.cut(picture) if self.stills else picture
