"""One object's stay in view, and the moment at which to answer for it."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from ..arrays import Features

T = TypeVar("T")

MAX_SAMPLES = 8
GOOD_MARGIN = 0.12
"""A frame is good if the object is no farther than this beyond its nearest to the middle, in the picture's sides."""
REST_SECONDS, HELD_SECONDS = 0.6, 1.5
"""How long it must lie still, and how long if it reaches past the border, as it does in a hand."""
STILL, MIN_TRAVEL = 0.03, 0.15
BORDER = 0.012
CUT_OFF = 0.25
"""Added to its distance from the middle while it reaches past the border."""
MAX_DISTANCE = 0.5
"""One that comes no nearer has only peeped in."""


def borders_touched(corners: Features) -> np.ndarray:
    return np.abs(corners - [0, 0, 1, 1]) < BORDER


def touches_border(corners: Features) -> bool:
    return bool(borders_touched(corners).any())


@dataclass(eq=False)
class Passage(Generic[T]):
    corners: Features
    still_since: float
    was_there: bool = False
    """Whether it was in the first picture. It then counts however little of its way is seen."""
    answered: bool = False
    """Whether it needs no answer any more, be it only because another part of its object will get one."""
    was_judged: bool = False
    """Whether its object has had an answer."""
    seen_at: float = -np.inf
    has_moved: bool = False
    has_travelled: bool = False
    """Whether both its ends have moved, as a hand's that reaches in do not."""
    _first: Features | None = None
    _anchor: Features | None = None
    _was_whole: bool = False
    _samples: list[tuple[float, T]] = field(default_factory=list)
    """Each with its distance, the nearest first."""

    @property
    def good_samples(self) -> list[T]:
        return [sample for distance, sample in self._samples if distance <= self._samples[0][0] + GOOD_MARGIN]

    @property
    def has_entered(self) -> bool:
        return bool(self._samples) and (self._was_whole or self._samples[0][0] < MAX_DISTANCE)

    @property
    def has_passed(self) -> bool:
        """Whether it counts, should it not be seen again."""
        return self.has_entered and (self.has_travelled or self.was_there)

    @property
    def is_whole(self) -> bool:
        """Whether it is clear of the border, and has been seen more than once."""
        return len(self._samples) > 1 and not touches_border(self.corners)

    def recall(self, sample: T) -> None:
        """It has turned out to have been in the first picture, which is as good a sample as any."""
        self.was_there = self.has_moved = True
        self._samples.insert(0, (0, sample))

    def observe(self, corners: Features, time: float, sample: T) -> bool:
        """Returns whether it is time to answer: it has come to rest, or is on its way out."""
        if self._anchor is None or np.abs(corners - self._anchor).max() > STILL:
            self._anchor, self.still_since = corners, time
        self.corners, self.seen_at, cut_off = corners, time, touches_border(corners)
        if self.answered:
            self._samples = []
            return False
        distance = float(np.linalg.norm((corners[:2] + corners[2:]) / 2 - 0.5)) + CUT_OFF * cut_off
        self._samples = sorted([(distance, sample), *self._samples], key=lambda each: each[0])[:MAX_SAMPLES]
        self._was_whole |= not cut_off
        self._first = corners if self._first is None else self._first
        travels = np.abs(corners - self._first)
        self.has_moved |= bool(travels.max() > 2 * STILL)
        self.has_travelled |= bool(travels.reshape(2, 2).min(axis=0).max() > MIN_TRAVEL)
        if self.has_entered and time >= self.still_since + (HELD_SECONDS if cut_off else REST_SECONDS):
            self._samples = [(distance, sample)]  # Earlier frames may show the hand that brought it.
            return True
        return self.has_passed and distance > self._samples[0][0] + GOOD_MARGIN
