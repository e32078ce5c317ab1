"""One person in a picture."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Features, Indexes
from .figure import Figure

NOSE = 0
EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = (
    (7, 8),
    (11, 12),
    (13, 14),
    (15, 16),
    (23, 24),
    (25, 26),
    (27, 28),
)
"""Each pair is the person's own left and then right, if the picture is not mirrored."""

_LEFT_BONES = (11, 13), (13, 15), (15, 19), (11, 23), (23, 25), (25, 27), (27, 31)


@dataclass(frozen=True, eq=False)
class Body(Figure):
    """It has 33 landmarks."""

    visibility: Features
    """(33), from 0 to 1. It is low for a landmark that is hidden or beyond the picture."""
    score: float
    axis: Features
    """(2, 2): the centre of the circle around the body, and its point above the head, from the nose and in pixels."""

    bones = ((7, NOSE), (NOSE, 8), SHOULDERS, HIPS, *_LEFT_BONES, *((a + 1, b + 1) for a, b in _LEFT_BONES))

    @property
    def size(self) -> float:
        """The torso's length, or the like from the shoulders' width, which is surer at a desk."""
        shoulders, hips = self.landmarks[list(SHOULDERS), :2], self.landmarks[list(HIPS), :2]
        return float(max(np.hypot(*(shoulders - hips).mean(axis=0)), 1.4 * np.hypot(*(shoulders[0] - shoulders[1]))))

    @property
    def seen(self) -> Indexes:
        return np.flatnonzero(self.visibility >= 0.5)

    def as_dict(self) -> dict[str, object]:
        return {
            "score": self.score,
            "landmarks": self.landmarks.astype(float).round(1).tolist(),
            "visibility": self.visibility.astype(float).round(2).tolist(),
        }
