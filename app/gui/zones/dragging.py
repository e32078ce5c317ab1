"""What a drag does to a zone's corners. Points are shares of the frame."""

from dataclasses import dataclass

import numpy as np

from ....core.boxes import as_corners
from ....core.pictures.zone import Points, Zone, as_points, rectangle


@dataclass(frozen=True)
class ZoneDrag:
    zone: Zone
    start: np.ndarray
    corner: int | None = None
    """The one that is pulled. With None, the whole zone moves."""

    def points_at(self, point: np.ndarray) -> Points:
        """A rectangle stays one, and no zone leaves the picture."""
        points, step = np.array(self.zone.points), point - self.start
        if self.corner is None:
            return as_points(points + step.clip(-points.min(axis=0), 1 - points.max(axis=0)))
        pulled = (points[self.corner] + step).clip(0, 1)
        if self.zone.is_rectangle:
            return between(pulled, points.min(axis=0) + points.max(axis=0) - points[self.corner])
        points[self.corner] = pulled
        return as_points(points)


def between(one: np.ndarray, other: np.ndarray) -> Points:
    """The rectangle with these opposite corners."""
    return as_points(rectangle(as_corners(np.clip([*np.minimum(one, other), *np.maximum(one, other)], 0, 1))))


def nearest_corner(points: Points, point: np.ndarray, reach: np.ndarray) -> int | None:
    """`reach` is across and down."""
    distances = np.linalg.norm((np.array(points) - point) / reach, axis=1)
    return int(distances.argmin()) if distances.min() <= 1 else None


def is_on_outline(zone: Zone, point: np.ndarray, reach: np.ndarray) -> bool:
    return len({zone.contains(*(point + reach * way)) for way in ((1, 0), (-1, 0), (0, 1), (0, -1))}) > 1
