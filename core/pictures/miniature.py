"""A picture at 16 × 16, where a sensor's noise has averaged out: enough to tell one scene or place from another."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Features, Picture

SIDE = 16
SAME_PLACE_LEVELS = 10
"""Of 255. Frames of one room differ by 1 to 3, and those of two plain walls by 15 or more."""

CHANGE_SIDE, CHANGE_LEVELS = 48, 6
REST_SECONDS, IDLE_INTERVAL = 2.0, 0.25
"""After so long without a change, a scene is at rest, and a frame is due only so many seconds after the last."""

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


class IdleThrottle:
    """Lets every frame of a changing scene through, and only a few a second of one that has come to rest."""

    def __init__(self) -> None:
        self._changes = ChangeDetector()
        self._changed_at = self._ticked_at = -math.inf

    def is_due(self, picture: Picture, time: float) -> bool:
        ticks = not self._ticked_at <= time < self._ticked_at + IDLE_INTERVAL
        if ticks:
            self._ticked_at = time
        # Until the scene is at rest every frame is due anyway, so few need to be compared.
        if (ticks or self._at_rest(time)) and self._changes.has_changed(picture):
            self._changed_at = time
        return ticks or not self._at_rest(time)

    def wake(self, time: float) -> None:
        """As if the scene had changed."""
        self._changed_at = time

    def _at_rest(self, time: float) -> bool:
        return time > self._changed_at + REST_SECONDS


def border_of(small: Features) -> Features:
    """The outermost pixels of a miniature, which mostly show the surroundings."""
    return small[_BORDER]


def same_place(border: Features, others: Sequence[Features]) -> np.ndarray:
    """For each of the others. The median passes over an arm or an object that covers under half of the border."""
    return np.median(np.abs(np.asarray(others) - border).max(axis=-1), axis=-1) < SAME_PLACE_LEVELS
