"""A turned rectangle in a picture."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Features


class RotatedBox(NamedTuple):
    """In the picture's pixels."""

    x: float
    """Of the centre."""
    y: float
    width: float
    height: float
    angle: float = 0.0
    """Clockwise, in radians."""

    @property
    def matrix(self) -> Features:
        """From shares of the rectangle, (across, down, 1), to the picture's (x, y): (2, 3)."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        axes = np.array([[cos, -sin], [sin, cos]]) * [self.width, self.height]
        return np.column_stack([axes, [self.x, self.y] - axes.sum(axis=1) / 2])

    def place(self, shares: Features) -> Features:
        """shares: (..., 2) of the rectangle. Returns the same points in the picture."""
        return shares @ self.matrix[:, :2].T + self.matrix[:, 2]
