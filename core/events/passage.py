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


def touches_border(corners: Features) -> bool:
    return bool(corners.min() < BORDER or corners.max() > 1 - BORDER)


@dataclass(eq=False)
class Passage(Generic[T]):
    corners: Features
    still_since: float
    answered: bool = False
    seen_at: float = 0.0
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
    def is_whole(self) -> bool:
        """Whether it is clear of the border, and has been seen more than once."""
        return len(self._samples) > 1 and not touches_border(self.corners)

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
        self.has_travelled |= bool(np.abs(corners - self._first).reshape(2, 2).min(axis=0).max() > MIN_TRAVEL)
        if self.has_entered and time >= self.still_since + (HELD_SECONDS if cut_off else REST_SECONDS):
            self._samples = [(distance, sample)]  # Earlier frames may show the hand that brought it.
            return True
        return self._was_whole and self.has_travelled and distance > self._samples[0][0] + GOOD_MARGIN
