"""The square of a camera or video frame that is looked at."""

from dataclasses import dataclass

from ..arrays import Picture

SMALLEST_SIZE = 0.1


@dataclass(frozen=True)
class Region:
    """Relative to the frame, so that it outlives a change of resolution."""

    x: float = 0.5
    """The centre, as a share of the width."""
    y: float = 0.5
    """The centre, as a share of the height."""
    size: float = 0.85
    """The side, as a share of the frame's shorter side."""

    def inside(self, width: int, height: int) -> "Region":
        """The nearest region that lies wholly in such a frame."""
        size = min(max(self.size, SMALLEST_SIZE), 1.0)
        half = size * min(width, height) / 2
        x = min(max(self.x, half / width), 1 - half / width)
        y = min(max(self.y, half / height), 1 - half / height)
        return Region(x, y, size)

    def box(self, width: int, height: int) -> tuple[int, int, int]:
        """Left, top and side, in pixels."""
        region = self.inside(width, height)
        side = max(1, round(region.size * min(width, height)))
        left = min(max(round(region.x * width - side / 2), 0), width - side)
        top = min(max(round(region.y * height - side / 2), 0), height - side)
        return left, top, side

    def cut(self, frame: Picture) -> Picture:
        left, top, side = self.box(frame.shape[1], frame.shape[0])
        return frame[top : top + side, left : left + side]
