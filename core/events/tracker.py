"""Following boxes from one answer to the next."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Features, Views
from ..boxes import iou

LOST_SECONDS = 1.0
"""An object that is hidden for less than this keeps its number."""
REACH = 1.0
"""How far an object may be from where it was expected, in its own longer side."""
FIRST_REACH = 2.0
"""The same, while its speed is not known."""


@dataclass(eq=False)
class Track:
    corners: Features
    """As shares of the frame."""
    seen_at: float
    velocity: Features = field(default_factory=lambda: np.zeros(2))
    detections: int = 1
    misses: int = 0
    """Answers since it was last seen."""
    number: int | None = None
    """Given when it is first shown."""
    shown: bool = False
    score: float = 0.0
    shares: Features = field(default_factory=lambda: np.zeros(0))
    crop: Views | None = None
    cropped_at: float = -np.inf

    @property
    def centre(self) -> Features:
        return (self.corners[:2] + self.corners[2:]) / 2

    def expected(self, time: float) -> Features:
        return self.corners + np.tile(self.velocity * (time - self.seen_at), 2)

    def move(self, corners: Features, time: float) -> None:
        expected, before = self.expected(time), self.centre
        # The better a box agrees with its past, the more of the difference is noise.
        steadiness = 0.7 * float(iou(corners[None], expected[None])[0, 0]) ** 2
        self.corners = steadiness * expected + (1 - steadiness) * corners
        if (seconds := time - self.seen_at) > 0:
            gain = 1.0 if self.detections == 1 else min(seconds / 0.3, 0.6)
            self.velocity = (1 - gain) * self.velocity + gain * (self.centre - before) / seconds
        self.seen_at, self.detections, self.misses = time, self.detections + 1, 0


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.numbers: Iterator[int] = itertools.count(1)

    def update(self, corners: Features, strong: np.ndarray, time: float, aspect: float) -> list[Track]:
        """The track of each box, which may be new. `aspect` is the frame's width over its height.

        As in ByteTrack, faint boxes only get the tracks that the `strong` ones have left.
        """
        self.tracks = [
            each
            for each in self.tracks
            if each.seen_at <= time and (not each.misses or time - each.seen_at <= LOST_SECONDS)
        ]
        costs, matched = self._costs(corners, time, aspect), dict[int, Track]()
        for track in self.tracks:
            track.misses += 1
        # Tracks that have been shown choose first, so that a passing double of one does not take its place.
        pairs = np.argwhere(costs < 1).tolist()
        for at, box in sorted(
            pairs, key=lambda pair: (not strong[pair[1]], not self.tracks[pair[0]].number, costs[*pair])
        ):
            if box not in matched and self.tracks[at].misses:
                matched[box] = self.tracks[at]
                self.tracks[at].move(corners[box], time)
        new = {box: Track(corners[box], time) for box in range(len(corners)) if box not in matched}
        self.tracks += new.values()
        return [(matched | new)[box] for box in range(len(corners))]

    def _costs(self, corners: Features, time: float, aspect: float) -> Features:
        """(tracks, boxes). Below 1, they may be the same object."""
        scale = np.tile([aspect, 1], 2)
        old, new = np.reshape([track.expected(time) for track in self.tracks], (-1, 4)) * scale, corners * scale
        old_sides, new_sides = (np.maximum(each[:, 2:] - each[:, :2], 1e-6) for each in (old, new))
        distances = np.linalg.norm((old[:, None, :2] + old[:, None, 2:]) - (new[:, :2] + new[:, 2:]), axis=-1) / 2
        reaches = np.array([FIRST_REACH if track.detections == 1 else REACH for track in self.tracks])
        growth = np.abs(np.log(old_sides[:, None] / new_sides)).mean(axis=-1)
        return distances / (reaches * old_sides.max(axis=1))[:, None] + growth / 2
