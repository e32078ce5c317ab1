"""Rectangles around objects."""

import contextlib
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from .arrays import Features
from .errors import UsageError

Label = TypeVar("Label", covariant=True)
Corners = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Box(NamedTuple, Generic[Label]):
    label: Label
    """A class's name or number. None marks a place as "not this"."""
    corners: Corners
    """As shares of the picture's width and height."""


def corners_of(boxes: Sequence[Box[Label]]) -> Features:
    """Returns (boxes, 4)."""
    return np.array([box.corners for box in boxes], np.float32).reshape(-1, 4)


def as_corners(numbers: Features | Sequence[float]) -> Corners:
    left, top, right, bottom = map(float, numbers)
    return left, top, right, bottom


def clipped(corners: Sequence[float] | Features) -> Corners | None:
    """To the picture, whichever two opposite corners are given. None if nothing is left of it."""
    inside = np.sort(np.reshape(corners, (2, 2)), axis=0).clip(0, 1).round(6)
    return as_corners(inside.ravel()) if (inside[1] > inside[0]).all() else None


def line_of_percentages(numbers: Sequence[float | str]) -> Corners:
    with contextlib.suppress(TypeError, ValueError):
        ends = as_corners([float(number) / 100 for number in numbers])
        if all(0 <= share <= 1 for share in ends) and ends[:2] != ends[2:]:
            return ends
    raise UsageError("A line is the x and y of two different ends, in percent. Down the middle is 50,0,50,100.")


def areas(corners: Features) -> Features:
    return (corners[..., 2:] - corners[..., :2]).prod(axis=-1)


def intersections(first: Features, second: Features) -> Features:
    """The area that each pair shares. first: (m, 4). second: (n, 4). Returns (m, n)."""
    across, down = (
        (np.minimum.outer(first[:, at + 2], second[:, at + 2]) - np.maximum.outer(first[:, at], second[:, at])).clip(0)
        for at in (0, 1)
    )
    return across * down


def iou(first: Features, second: Features) -> Features:
    """Intersection over union, likewise."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-12)
