"""A picture at 16 × 16, where a sensor's noise has averaged out: enough to tell one scene or place from another."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Features, Picture

SIDE = 16
SAME_PLACE_LEVELS = 10
"""Of 255. Frames of one room differ by 1 to 3, and those of two plain walls by 15 or more."""

CHANGE_SIDE, CHANGE_LEVELS = 48, 6

_BORDER = np.pad(np.zeros((SIDE - 2, SIDE - 2), bool), 1, constant_values=True)


def miniature(picture: Picture, side: int = SIDE) -> Features:
    """Each of its pixels is the mean of 8 × 8 samples, however large the picture is."""
    rows, columns = (np.arange(8 * side) * length // (8 * side) for length in picture.shape[:2])
    bands = picture[rows].reshape(side, 8, -1).sum(axis=1, dtype=np.uint16).reshape(side, -1, 3)
    return np.full(8, 1 / 64, np.float32) @ bands.take(columns, axis=1).reshape(side, side, 8, 3).astype(np.float32)


class ChangeDetector:
    """Tells when nothing has changed anywhere, even in a spot smaller than a patch, so that work can be reused."""

    def __init__(self) -> None:
        self._last: tuple[tuple[int, ...], Features] | None = None

    def has_changed(self, picture: Picture) -> bool:
        """Since it last had, so that a slow change adds up."""
        small = miniature(picture, CHANGE_SIDE)
        if self._last and self._last[0] == picture.shape and np.abs(small - self._last[1]).max() < CHANGE_LEVELS:
            return False
        self._last = picture.shape, small
        return True


def border_of(small: Features) -> Features:
    """The outermost pixels of a miniature, which mostly show the surroundings."""
    return small[_BORDER]


def same_place(border: Features, others: Sequence[Features]) -> np.ndarray:
    """For each of the others. The median passes over an arm or an object that covers under half of the border."""
    return np.median(np.abs(np.asarray(others) - border).max(axis=-1), axis=-1) < SAME_PLACE_LEVELS
