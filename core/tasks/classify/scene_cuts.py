"""Noticing that a camera has begun to show something else."""

import statistics
from collections import deque

import numpy as np

from ...arrays import Picture
from ...pictures.miniature import CHANGE_LEVELS, miniature

NEVER_A_CUT, ALWAYS_A_CUT = 3.0, 25.0
"""Changes from one frame to the next, as a root mean square in levels of 255."""

SUDDEN = 3.0
"""Between those two, a change is a cut if it is so many times the usual one. A hand that sways makes none."""


class SceneCutDetector:
    """It goes by the pixels. Features will not do: two crops of one object can differ as much as two like objects."""

    def __init__(self) -> None:
        self.last: np.ndarray | None = None
        """The last frame's miniature."""
        self.moved = True
        """Whether it plainly differs from the one before."""
        self._changes: deque[float] = deque(maxlen=9)

    def is_cut(self, picture: Picture) -> bool:
        """Whether this frame begins a new scene."""
        last, self.last = self.last, miniature(picture)
        if last is None:
            return True
        difference = self.last - last
        self.moved = bool(np.abs(difference).max() >= CHANGE_LEVELS)
        # A flickering lamp, or the camera's exposure, moves every pixel alike. Only a large such move counts.
        change = float(max(difference.std(), abs(difference.mean()) / 8))
        usual = statistics.median_low(self._changes or [ALWAYS_A_CUT])
        self._changes.append(change)
        return change > min(max(SUDDEN * usual, NEVER_A_CUT), ALWAYS_A_CUT)
