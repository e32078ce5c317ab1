"""Finding the objects that cross a line."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Features
from ..boxes import Corners
from ..pictures.frame import Frame
from ..results import Result
from .kinds import Crossed

DEAD_ZONE = 0.1
"""Of an object's size. One that stands on the line and trembles is on neither side."""
MAX_TRACKS = 10_000


class Line:
    def __init__(self, ends: Corners, aspect: float) -> None:
        self.ends = ends
        self._start, end = np.reshape(ends, (2, 2))
        self._along = end - self._start
        normal = np.array([-self._along[1], self._along[0]]) / max(float(np.linalg.norm(self._along)), 1e-9)
        upright = abs(self._along[1]) >= abs(self._along[0]) * aspect
        self.directions = ("left", "right") if upright else ("up", "down")
        self._normal = normal * np.sign(normal[0 if upright else 1])
        self._last: dict[int, Features] = {}
        """Where each track was when it was last clear of the line, the most recent last."""

    def crossings(self, frame: Frame, result: Result) -> Iterator[Crossed]:
        for found in result.prediction.objects or ():
            if found.track and (direction := self._follow(found.track, np.array(frame.shares_of(found.box)))):
                yield Crossed(found.number, direction)
        while len(self._last) > MAX_TRACKS:
            del self._last[next(iter(self._last))]

    def _follow(self, track: int, corners: Features) -> str | None:
        centre = (corners[:2] + corners[2:]) / 2
        now = float((centre - self._start) @ self._normal)
        if abs(now) < DEAD_ZONE * np.abs((corners[2:] - corners[:2]) * self._normal).sum():
            return None
        last, self._last[track] = self._last.pop(track, None), centre
        if last is None or (before := float((last - self._start) @ self._normal)) * now >= 0:
            return None
        point = last + (centre - last) * before / (before - now)
        return (
            self.directions[now > 0] if 0 <= (point - self._start) @ self._along <= self._along @ self._along else None
        )
