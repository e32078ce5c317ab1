"""How well each earlier box fits each present one, by place and by looks. Places are in heights of the picture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Features, Picture
from ..boxes import areas, intersections
from ..pictures.opencv import cv2
from ..pictures.stills import scaled_size

FIT = 0.5
"""A box fits a place within so much of its size."""
NOISE, BORDER, FAR = 0.15, 0.01, 100.0
SIDE, LOOK_SIDE, MAX_WINDOW = 320, 4, 48
RIM = 0.15
"""A thumbnail leaves out so much of each side, which holds more or less background as the box trembles."""
SAME_LOOKS, OTHER_LOOKS, MIN_CONTRAST = 0.3, 0.8, 8.0
"""Two thumbnails differ by so much of their contrast, which is at least so many levels."""
LOOKS_SHARE = 0.6
"""The most that looks can cost. An object may turn, blur or be partly covered."""


def centres(corners: Features) -> Features:
    return (corners[..., :2] + corners[..., 2:]) / 2


def sides(corners: Features) -> Features:
    return np.maximum(corners[..., 2:] - corners[..., :2], 1e-6)


def shifted(corners: Features, shift: Features) -> Features:
    return corners + np.concatenate([shift, shift], axis=-1)


def share_within(corners: Features, view: Features) -> Features:
    inside = intersections(corners.reshape(-1, 4), view[None]).reshape(corners.shape[:-1])
    return inside / np.maximum(areas(corners), 1e-12)


def beyond_noise(costs: Features, usual: float = 0) -> Features:
    """Boxes tremble, and in a sum over many that must not outweigh one box that fits nothing."""
    noise = NOISE + min(usual, LOOKS_SHARE)
    return ((costs - noise) / (1 - noise)).clip(0)


class Sight:
    """A small copy of a picture."""

    def __init__(self, picture: Picture) -> None:
        stride = max(max(picture.shape) // (2 * SIDE), 1)
        small = cv2.resize(picture[::stride, ::stride], scaled_size(picture, SIDE), interpolation=cv2.INTER_AREA)
        self.pixels = cv2.blur(small, (3, 3))
        self._sums = cv2.integral(self.pixels)

    def looks(self, boxes: Features, rim: float = RIM) -> Features:
        """A thumbnail of each box: from (..., 4) to (..., LOOK_SIDE², 3)."""
        edges = boxes[..., :2, None] + sides(boxes)[..., None] * np.linspace(rim, 1 - rim, LOOK_SIDE + 1)
        limits = np.array(self.pixels.shape[1::-1])[:, None]
        starts = (edges[..., :-1] * len(self.pixels)).round().astype(int).clip(0, limits - 1)
        ends = (edges[..., 1:] * len(self.pixels)).round().astype(int).clip(starts + 1, limits)
        (left, top), (right, bottom) = ((each[..., 0, None, :], each[..., 1, :, None]) for each in (starts, ends))
        sums = self._sums[bottom, right] - self._sums[top, right] - self._sums[bottom, left] + self._sums[top, left]
        return (sums / ((right - left) * (bottom - top))[..., None]).reshape(*boxes.shape[:-1], LOOK_SIDE**2, 3)

    def differences(self, other: "Sight", places: Features, sources: Features, length: float) -> Features:
        """In levels, between the square around each place here and the best fit near its source there."""
        here, there = ((each * len(self.pixels)).astype(np.float32) for each in (places, sources))
        window = [min(max(round(1.2 * length * len(self.pixels)), 7), MAX_WINDOW)] * 2
        _, found, differences = cv2.calcOpticalFlowPyrLK(
            self.pixels, other.pixels, here, there, winSize=window, maxLevel=0, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        return np.where(found, differences, np.nan).ravel()


@dataclass(frozen=True, eq=False)
class Seen:
    """Some objects, at one time."""

    corners: Features
    full_sides: Features
    """Before they were partly hidden."""
    looks: Features
    weights: Features
    """The say that each has in a shared motion."""

    def __len__(self) -> int:
        return len(self.corners)

    def __getitem__(self, chosen: np.ndarray) -> "Seen":
        return Seen(self.corners[chosen], self.full_sides[chosen], self.looks[chosen], self.weights[chosen])

    @property
    def variances(self) -> Features:
        return self.looks.var(axis=1).mean(axis=1)

    def unlike_at(self, other: Sight, steps: Features) -> Features:
        """(steps, boxes), from 0 to 1: how unlike each is to what another picture shows so far away, box or no box."""
        looks = other.looks(shifted(self.corners, steps[:, None]))
        return _unlike(((looks - self.looks) ** 2).mean(axis=(-2, -1)), self.variances)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every old box beside every new one. Arrays end in (old, new), and then perhaps x and y."""

    old: Seen
    new: Seen
    view: Features
    """The part of the picture in which boxes are found."""

    @cached_property
    def sizes(self) -> Features:
        """A thin object's box is no more exact across than along."""
        is_cut = self._cut[..., :2] | self._cut[..., 2:]
        old = np.where(is_cut, sides(self.old.corners)[:, None], self.old.full_sides[:, None])
        larger = np.maximum(old, self.new.full_sides)
        return np.maximum(larger, larger.max(axis=-1, keepdims=True) / 2)

    @cached_property
    def steps(self) -> tuple[Features, Features]:
        """The least and the most that it may have moved. Of an object that is partly hidden, only one edge tells."""
        low, high = np.split(self.new.corners - self.old.corners[:, None], 2, axis=-1)
        (old_low, old_high), (new_low, new_high) = (np.split(each, 2, axis=-1) for each in self._cuts)
        # An edge on the border may really lie anywhere beyond it. If both do, each still gives a bound.
        at_least = np.maximum(np.where(new_low, -FAR, low), np.where(old_high, -FAR, high))
        at_most = np.minimum(np.where(old_low, FAR, low), np.where(new_high, FAR, high))
        is_whole = ~(old_low | old_high | new_low | new_high)
        is_exact, middle = is_whole & (np.abs(low - high) < 0.2 * self.sizes), (low + high) / 2
        least, most = (np.where(is_exact, middle, each(at_least, at_most)) for each in (np.minimum, np.maximum))
        return least, most

    @cached_property
    def unlike(self) -> Features:
        """From 0 to 1. Looks say nothing about a box that the border cuts."""
        old, new = (each.looks.reshape(-1, 3 * LOOK_SIDE**2) for each in (self.old, self.new))
        squares = ((old**2).sum(axis=1)[:, None] + (new**2).sum(axis=1) - 2 * old @ new.T) / old.shape[1]
        return _unlike(squares.clip(0), (self.old.variances[:, None] + self.new.variances) / 2) * ~self._cut.any(
            axis=-1
        )

    def costs(self, steps: Features, fit: float = FIT) -> Features:
        """From 0 for a perfect fit to 1 for none, if the old boxes have moved so far. steps: (..., old or 1, 2)."""
        steps = steps[..., None, :]
        misfits = np.linalg.norm((np.clip(steps, *self.steps) - steps) / self.sizes, axis=-1) + self._growth / 2
        return 1 - (1 - (misfits / fit).clip(max=1) ** 2) * (1 - LOOKS_SHARE * self.unlike)

    @cached_property
    def _cuts(self) -> tuple[np.ndarray, np.ndarray]:
        """Whether each of the four edges lies on the border, in the old box and in the new."""
        old, new = (np.abs(each.corners - self.view) < BORDER for each in (self.old, self.new))
        return old[:, None], new[None]

    @cached_property
    def _cut(self) -> np.ndarray:
        return np.logical_or(*self._cuts)

    @cached_property
    def _growth(self) -> Features:
        growth = np.abs(np.log(sides(self.old.corners)[:, None] / sides(self.new.corners)))
        return (growth * ~(self._cut[..., :2] | self._cut[..., 2:])).mean(axis=-1)


def _unlike(mean_squares: Features, variances: Features) -> Features:
    differences = np.sqrt(mean_squares / (variances + MIN_CONTRAST**2))
    return ((differences - SAME_LOOKS) / (OTHER_LOOKS - SAME_LOOKS)).clip(0, 1)
