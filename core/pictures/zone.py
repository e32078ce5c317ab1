"""A named outline in the picture, which gets an answer of its own."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Picture
from ..boxes import Corners, as_corners
from ..errors import UsageError
from .opencv import cv2
from .region import MIN_SIDE, Region

Points = tuple[tuple[float, float], ...]
"""The corners of a polygon in turn, as shares of the frame's width and height."""

MAX_ZONES, MAX_CORNERS = 200, 100


@dataclass(frozen=True)
class PolygonRegion(Region):
    points: Points = ()
    """As shares of its own box. A rectangle has none."""

    def cut(self, frame: Picture) -> Picture:
        """Outside the polygon is its own mean colour. Against a fixed colour, a shadow would stand out as an object."""
        box = super().cut(frame)
        if not self.points:
            return box
        mask = _mask(self.points, *box.shape[:2])
        plain = cv2.add(np.zeros(box.shape, np.uint8), np.array(cv2.mean(box, mask)))
        return np.asarray(cv2.copyTo(box, mask, plain), np.uint8)


@dataclass(frozen=True)
class Zone:
    name: str
    points: Points
    classes: frozenset[int] = frozenset()
    """The numbers of the classes that it is limited to. With none, it may be any."""
    expected: int | None = None
    """The number of the class that it must show for the picture to pass."""

    def __post_init__(self) -> None:
        points = np.array(self.points, np.float32).reshape(-1, 2)
        if not 3 <= len(points) <= MAX_CORNERS:
            raise UsageError(f"The zone “{self.name}” must have from 3 to {MAX_CORNERS} corners.")
        if not ((points >= 0) & (points <= 1)).all():
            raise UsageError(f"The zone “{self.name}” must lie inside the picture.")
        if np.ptp(points, axis=0).min() < 0.999 * MIN_SIDE or cv2.contourArea(cv2.convexHull(points)) < MIN_SIDE**2 / 4:
            raise UsageError(f"The zone “{self.name}” is too thin. It needs 1% of the picture's width and height.")

    @staticmethod
    def of_percentages(name: str, numbers: Iterable[float | str]) -> "Zone":
        """Left, top, width and height, or the x and y of each of a polygon's corners."""
        try:
            shares = [float(number) / 100 for number in numbers]
            if len(shares) == 4:
                left, top, width, height = shares
                points = rectangle((left, top, left + max(width, 0), top + max(height, 0)))
            else:
                points = tuple(zip(shares[::2], shares[1::2], strict=True))
        except (TypeError, ValueError):
            raise UsageError(
                f"The zone “{name}” needs its left, top, width and height, or the x and y of three or more corners, "
                "in percent of the picture. The left half is 0,0,50,100."
            ) from None
        return Zone(name, as_points(points))

    @cached_property
    def corners(self) -> Corners:
        """Of the box around it."""
        return as_corners([*np.min(self.points, axis=0), *np.max(self.points, axis=0)])

    @property
    def is_rectangle(self) -> bool:
        return len(self.points) == 4 and set(self.points) == set(rectangle(self.corners))

    @cached_property
    def region(self) -> Region:
        """It cuts the zone's picture out of a frame or a still."""
        left, top, right, bottom = self.corners
        sides = right - left, bottom - top
        inner = () if self.is_rectangle else as_points(np.subtract(self.points, (left, top)) / sides)
        return PolygonRegion((left + right) / 2, (top + bottom) / 2, sides=sides, stills=True, points=inner)

    def contains(self, x: float, y: float) -> bool:
        return cv2.pointPolygonTest(np.array(self.points, np.float32), (float(x), float(y)), False) >= 0

    def allows(self, number: int) -> bool:
        return not self.classes or number in self.classes or number == self.expected

    def without_class(self, number: int) -> "Zone":
        return replace(
            self, classes=self.classes - {number}, expected=self.expected if self.expected != number else None
        )


def rectangle(corners: Corners) -> Points:
    left, top, right, bottom = corners
    return (left, top), (right, top), (right, bottom), (left, bottom)


def as_points(points: Sequence[Sequence[float]] | np.ndarray) -> Points:
    return tuple((x, y) for x, y in np.round(np.reshape(points, (-1, 2)).astype(float), 6).tolist())


def merged(stored: Sequence[Zone], given: Sequence[Zone]) -> tuple[Zone, ...]:
    """A given zone moves the stored one of its name, which keeps its classes. The others are added."""
    zones = {zone.name: zone for zone in stored}
    return tuple((zones | {new.name: replace(zones.get(new.name, new), points=new.points) for new in given}).values())


@functools.lru_cache(2 * MAX_ZONES)
def _mask(points: Points, height: int, width: int) -> Picture:
    corners = (np.multiply(points, (width, height)) - 0.5).round().astype(np.int32)
    return np.asarray(cv2.fillPoly(np.zeros((height, width), np.uint8), [corners], (1,)), np.uint8)
