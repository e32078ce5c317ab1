"""Where the landmarks have been in the last seconds, and where they paused."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...arrays import Features
from ...backbones.landmarks.body import ANKLES, ELBOWS, HIPS, KNEES, NOSE, SHOULDERS, WRISTS, Body
from ...backbones.landmarks.figure import Figure
from ...pictures.clip import MAX_SECONDS
from .paths import STEPS, Path, lengths, path_of

SLOTS = 2
"""For two hands. A body takes the first."""
PAUSE_SECONDS = 0.16
PAUSE_SPEED = 0.2
"""A pause is slower than this share of the movement's top speed."""
PEAK_SECONDS = 1.5
BRIDGE_SECONDS = 1.5
"""A hand that is lost for no longer is taken to have moved straight to where it is found."""
JUMP_RATIO, JUMP_SECONDS, MIN_JUMP = 3, 0.067, 0.11
"""A step is a cut in the video, or a slip, if it is so many times the way that is covered in that time before it and
after it, and so long. Its neighbouring frames alone would not do, since cameras repeat frames in poor light.
"""

_ARMS = *SHOULDERS, *ELBOWS, *WRISTS
"""These are followed even beyond the picture, where the network still guesses them well."""
_JOINTS = np.array([NOSE, *_ARMS, *HIPS, *KNEES, *ANKLES])


@dataclass(frozen=True, eq=False)
class Sighting:
    """A hand or a body in one frame."""

    points: Features
    """(points, 2), in pixels."""
    size: float
    """In pixels: about the length of the hand, or of the torso."""
    seen: NDArray[np.bool_]
    """(points). The others are the network's guesses."""

    @staticmethod
    def of(figure: Figure) -> "Sighting":
        joints = _JOINTS if isinstance(figure, Body) else np.arange(len(figure.landmarks))
        return Sighting(figure.landmarks[joints, :2], figure.size, np.isin(joints, [*figure.seen, *_ARMS]))


@dataclass(frozen=True, eq=False)
class Trail:
    times: Features
    """(frames), of those in which something was seen."""
    places: Features
    """(frames, dim): how far each point of each slot has come. A length here is the points' root mean square."""
    sizes: Features
    unseen: Features
    """(frames): for how many seconds before each nothing was found."""

    def path(self, start: int, end: int, steps: int = STEPS) -> Path | None:
        """Measured in the figure's own size, so that its distance from the camera does not matter."""
        return path_of(_steadied(self.places[start : end + 1]) / np.median(self.sizes[start : end + 1]), steps)

    def guessed(self, start: int, end: int, path: Path) -> float:
        """The share of that path which lies in breaks, and so was not seen."""
        steps = np.diff(self.places[start : end + 1], axis=0)[self.breaks[start + 1 : end + 1]]
        return float(lengths(steps).sum() / np.median(self.sizes[start : end + 1]) / (path.length * path.radius))

    @cached_property
    def breaks(self) -> NDArray[np.bool_]:
        """(frames): whether it came there by a jump, or after it had been lost."""
        steps, seconds = lengths(np.diff(self.places, axis=0)), np.diff(self.times)
        along = np.cumsum([0, *steps])
        before = along[:-1] - np.interp(self.times[:-1] - JUMP_SECONDS, self.times, along)
        after = np.interp(self.times[1:] + JUMP_SECONDS, self.times, along) - along[1:]
        after[-1:] = np.inf
        sudden = steps * (JUMP_SECONDS / seconds).clip(max=1) > JUMP_RATIO * np.maximum(before, after)
        jumps = sudden & (steps > MIN_JUMP * self.sizes[1:])
        return np.append(True, jumps | (self.unseen[1:] > PAUSE_SECONDS))

    @cached_property
    def earlier(self) -> NDArray[np.intp]:
        """(frames): the frame that came a pause's length before each."""
        return (np.searchsorted(self.times, self.times - PAUSE_SECONDS, "right") - 1).clip(0)

    @cached_property
    def speeds(self) -> Features:
        """(frames), over that time, and without the breaks."""
        steps = np.diff(self.places, axis=0, prepend=self.places[:1]) * ~self.breaks[:, None]
        smooth, now = steps.cumsum(axis=0), np.arange(len(steps))
        moved = np.maximum(*(lengths(smooth - smooth[then]) for then in (self.earlier, (self.earlier + now) // 2)))
        return moved / np.maximum(self.times - self.times[self.earlier], PAUSE_SECONDS)

    def is_paused(self, at: int) -> bool:
        """Judged by the frames up to that one, as a stream must."""
        recent = self.speeds[np.searchsorted(self.times, self.times[at] - PEAK_SECONDS) : at + 1]
        return bool(recent[-1] < PAUSE_SPEED * recent.max())

    def starts(self, first: int, end: int) -> list[int]:
        """Where a movement that lasts until `end` may have begun: as a pause ended, or at a break. Earliest first."""
        speeds = self.speeds[first : end + 1]
        slow = speeds < PAUSE_SPEED * np.maximum.accumulate(speeds[::-1])[::-1]
        setting_off = self.earlier[first + np.flatnonzero(slow[:-1] & ~slow[1:])].clip(first)
        return sorted({first, *setting_off.tolist(), *(first + np.flatnonzero(self.breaks[first:end])).tolist()})


def _steadied(places: Features) -> Features:
    """The further a figure travels as a whole, the less its bending counts, which is then mostly misplaced joints."""
    points = (places - places.mean(axis=0)).reshape(len(places), SLOTS, -1, 2)
    travel = np.broadcast_to(points.mean(axis=2, keepdims=True), points.shape)
    share = np.linalg.norm(points - travel) / max(float(np.linalg.norm(travel)), 1e-9)
    return (travel + min(share, 1) * (points - travel)).reshape(places.shape)


class Follower:
    """Keeps each hand in its slot from frame to frame. One that is out of view stands still."""

    def __init__(self) -> None:
        self._rows: deque[tuple[float, Features, float, float]] = deque()
        self._unseen = 0.0
        self._seen: dict[int, tuple[float, Features]] = {}

    @property
    def trail(self) -> Trail | None:
        return Trail(*map(np.array, zip(*self._rows, strict=True))) if self._rows else None

    def add(self, time: float, figures: list[Sighting]) -> None:
        self._seen = {slot: seen for slot, seen in self._seen.items() if time - seen[0] <= BRIDGE_SECONDS}
        while self._rows and (time - self._rows[0][0] > MAX_SECONDS or not self._seen):
            self._rows.popleft()
        if self._rows and time <= self._rows[-1][0]:
            return
        if not (figures := figures[:SLOTS]):
            self._unseen = time - self._rows[-1][0] if self._rows else 0.0
            return
        points = len(figures[0].points)
        place = self._rows[-1][1].reshape(SLOTS, points, 2).copy() if self._rows else np.zeros((SLOTS, points, 2))
        for slot, figure in zip(min((0, 1), (1, 0), key=lambda s: self._cost(s, figures)), figures, strict=False):
            if slot in self._seen:
                steps = figure.points - self._seen[slot][1]
                steps[~figure.seen] = np.median(steps[figure.seen], axis=0)  # Legs under a desk go with the rest.
                place[slot] += steps / points**0.5
            self._seen[slot] = time, figure.points
        self._rows.append((time, place.ravel(), max(figures[0].size, 1), self._unseen))
        self._unseen = 0.0

    def _cost(self, slots: tuple[int, int], figures: list[Sighting]) -> tuple[int, float]:
        pairs = [(self._seen[slot][1], each) for slot, each in zip(slots, figures, strict=False) if slot in self._seen]
        return -len(pairs), sum(float(lengths(before - each.points).mean()) for before, each in pairs)
