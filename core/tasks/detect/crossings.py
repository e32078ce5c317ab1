"""Counting the objects that cross a line."""

from collections import Counter
from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from ...arrays import Features
from ...boxes import Corners
from .tracker import Track

DEAD_ZONE = 0.1
"""Of an object's size. One that stands on the line and trembles is on neither side."""


class LineCounter:
    def __init__(self, line: Corners, aspect: float) -> None:
        self.line = line
        self._start, end = np.reshape(line, (2, 2))
        self._along = end - self._start
        normal = np.array([-self._along[1], self._along[0]]) / max(float(np.linalg.norm(self._along)), 1e-9)
        upright = abs(self._along[1]) >= abs(self._along[0]) * aspect
        self._directions = ("left", "right") if upright else ("up", "down")
        self._normal = normal * np.sign(normal[0 if upright else 1])
        self._last: WeakKeyDictionary[Track, Features] = WeakKeyDictionary()
        """Where each was when it was last clear of the line."""
        self._counts = Counter[tuple[int, str]]()

    def observe(self, track: Track, number: int) -> None:
        """`number` is that of its class."""
        now = float((track.centre - self._start) @ self._normal)
        if abs(now) < DEAD_ZONE * np.abs((track.corners[2:] - track.corners[:2]) * self._normal).sum():
            return
        last, self._last[track] = self._last.get(track), track.centre
        if last is not None and (before := float((last - self._start) @ self._normal)) * now < 0:
            point = last + (track.centre - last) * before / (before - now)
            if 0 <= (point - self._start) @ self._along <= self._along @ self._along:
                self._counts[number, self._directions[now > 0]] += 1

    def totals(self, classes: Iterable[tuple[str, int]]) -> dict[str, dict[str, int]]:
        return {name: {way: self._counts[number, way] for way in self._directions} for name, number in classes}
