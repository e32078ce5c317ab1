"""Finding the objects that cross a line."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Features
from ..boxes import Corners
from ..pictures.frame import Frame
from ..results import Result
from .kinds import Crossed
from .pairs import centres, sides

DEAD_ZONE = 0.1
"""Of an object's size. One that stands on the line and trembles is on neither side."""
MIN_TRAVEL, MAX_SHAKE = 0.5, 0.08
"""To cross, it must come so much of its size, and so much of the picture. A shaking camera moves it less."""
CLASS_MEMORY = 0.9
"""The share of a class's votes that is left one answer later."""
HIDDEN_SECONDS = 60.0
"""An object that vanishes on the line is waited for so long."""


@dataclass(eq=False)
class _Approach:
    """One object's way to the line."""

    corners: Features
    seen_at: float
    centre: Features
    """Where it last was on the side that it comes from."""
    farthest: float
    """The farthest that it has been on that side. The sign tells which side that is."""
    first_centres: list[Features]
    """Of one that has just turned up, with no past."""
    votes: dict[int, float] = field(default_factory=dict)


class Line:
    def __init__(self, ends: Corners, aspect: float) -> None:
        self.ends = ends
        self._start, end = np.reshape(ends, (2, 2))
        self._along = end - self._start
        normal = np.array([-self._along[1], self._along[0]]) / max(float(np.linalg.norm(self._along)), 1e-9)
        upright = abs(self._along[1]) >= abs(self._along[0]) * aspect
        self.directions = ("left", "right") if upright else ("up", "down")
        self._normal = normal * np.sign(normal[0 if upright else 1])
        self._approaches: dict[int, _Approach] = {}
        """By track."""
        self._time: float | None = None
        self._last_way = 0.0
        """Its sign is the side to which the last object crossed."""

    def crossings(self, frame: Frame, result: Result) -> Iterator[Crossed]:
        objects = {found.track: found for found in result.prediction.objects or () if found.track}
        self._approaches = {n: a for n, a in self._approaches.items() if frame.time - a.seen_at < HIDDEN_SECONDS}
        waiting = [n for n, each in self._approaches.items() if n not in objects and self._is_halfway(each)]
        for track, found in objects.items():
            corners = np.array(frame.shares_of(found.box))
            if not (approach := self._approaches.get(track)):
                approach = self._approaches[track] = self._approach_of(corners, waiting, frame.time)
            elif approach.first_centres:
                self._trace_back(approach, corners)
            approach.corners, approach.seen_at = corners, frame.time
            votes = {n: CLASS_MEMORY * each for n, each in approach.votes.items() if n in result.numbers.values()}
            approach.votes = votes | {found.number: votes.get(found.number, 0) + found.score}
            if direction := self._follow(approach):
                yield Crossed(max(approach.votes, key=approach.votes.__getitem__), direction)
        self._time = frame.time

    def _side(self, point: Features) -> float:
        return float((point - self._start) @ self._normal)

    def _size(self, corners: Features) -> float:
        return float(np.abs(sides(corners) * self._normal).sum())

    def _is_halfway(self, approach: _Approach) -> bool:
        """Whether it came up to the line, and lay on it when it was last seen."""
        distance, size = abs(self._side(centres(approach.corners))), self._size(approach.corners)
        return distance < size / 2 and abs(approach.farthest) > distance + MIN_TRAVEL * size

    def _approach_of(self, corners: Features, waiting: list[int], time: float) -> _Approach:
        """A new track goes on from one that vanished on the line, if it turns up there."""
        centre = centres(corners)
        for track in waiting:
            if (np.abs(centres(self._approaches[track].corners) - centre) < sides(corners)).all():
                waiting.remove(track)
                return self._approaches.pop(track)
        return _Approach(corners, time, centre, self._side(centre), [] if self._time is None else [centre])

    def _trace_back(self, approach: _Approach, corners: Features) -> None:
        """A fast object may be past the line when it is first seen. Its next step tells where it was before.

        That step must go the way of the last crossing, or else be made a second time.
        """
        way, size = [*approach.first_centres, centres(corners)], self._size(corners)
        steps = np.diff(way, axis=0) @ self._normal
        is_steady = approach.seen_at == self._time and np.ptp(steps) < size / 2
        is_sure = len(steps) > 1 or steps[0] * self._last_way > 0
        approach.first_centres = way if is_steady and not is_sure else []
        before, is_fast = 2 * way[0] - way[1], abs(steps[0]) > max(MIN_TRAVEL * size, MAX_SHAKE)
        if is_steady and is_sure and is_fast and self._side(before) * self._side(way[0]) < 0:
            approach.centre, approach.farthest = before, self._side(before)

    def _follow(self, approach: _Approach) -> str | None:
        centre, last, size = centres(approach.corners), approach.centre, self._size(approach.corners)
        if (now := self._side(centre)) * approach.farthest >= 0:
            approach.centre, approach.farthest = centre, max(now, approach.farthest, key=abs)
            return None
        if abs(now) < DEAD_ZONE * size or abs(now - approach.farthest) < max(MIN_TRAVEL * size, MAX_SHAKE):
            return None
        approach.centre, approach.farthest, self._last_way = centre, now, now
        point = last + (centre - last) * self._side(last) / (self._side(last) - now)
        is_between_ends = 0 <= (point - self._start) @ self._along <= self._along @ self._along
        return self.directions[now > 0] if is_between_ends else None
