"""The blobs of one picture, and which of them may be pieces of one object."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Picture
from .foreground import Blob
from .pairs import centres, sides
from .tracker import Track

MAX_PIECE, MAX_GAP, MAX_LENGTH, MIN_FACING = 0.75, 0.4, 1.75, 0.6
"""Pieces lie side by side. As shares of their breadth: the length of each, their gap, their length together, and how
much of one faces the other."""
SURE_LENGTH, SURE_OFFSET, SURE_FILL = 1.3, 0.04, 0.9
"""The same, for pieces that make one compact shape, and either share their axis or fill nearly all of its length."""
MAX_CRUMB = 0.4
"""A piece that is so much smaller than another may lie on any side of it."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """One blob among the others."""

    picture: Picture
    blobs: dict[Track, Blob]
    track: Track

    def pieces(self) -> list[Track]:
        """Its own track, and those that may be parts of the same object, with something like the belt between."""
        found, whole = [self.track], self.blobs[self.track].corners
        aspect = self._aspect
        while near := [
            t
            for t, b in self.blobs.items()
            if t not in found and _fit(whole * aspect, b.corners * aspect, len(found) > 1)
        ]:
            found.append(near[0])
            whole = around(whole, self.blobs[near[0]].corners)
        return found

    def look_like_one(self, tracks: list[Track]) -> bool:
        """By their shapes alone."""
        corners = np.array([self.blobs[track].corners for track in tracks]) * self._aspect
        spread, whole = np.ptp(centres(corners), axis=0), corners[:, 2:].max(axis=0) - corners[:, :2].min(axis=0)
        along, breadth = spread.argmax(), whole[spread.argmin()]
        is_one_with_crumbs = (whole < SURE_LENGTH * sides(corners)).all(axis=1).any()
        belong = spread.min() < SURE_OFFSET * breadth or sides(corners)[:, along].sum() > SURE_FILL * whole[along]
        return bool(is_one_with_crumbs or (whole.max() < SURE_LENGTH * breadth and belong))

    @property
    def _aspect(self) -> Features:
        return np.array([self.picture.shape[1] / self.picture.shape[0], 1] * 2)

    def all_but(self, tracks: list[Track]) -> list[Blob]:
        """The other blobs, less the margins that they share with these."""
        kept = np.max([self.blobs[track].mask for track in tracks], axis=0)
        return [Blob(blob.corners, blob.mask & ~kept) for track, blob in self.blobs.items() if track not in tracks]


def around(one: Features, other: Features) -> Features:
    return np.concatenate([np.minimum(one[:2], other[:2]), np.maximum(one[2:], other[2:])])


def _fit(one: Features, other: Features, is_group: bool) -> bool:
    shared, whole = np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), sides(around(one, other))
    along, across = shared.argmin(), 1 - shared.argmin()
    lengths = [sides(other)[along]] if is_group else [sides(other)[along], sides(one)[along]]
    is_facing = shared[across] > MIN_FACING * min(sides(one)[across], sides(other)[across])
    is_compact = max(max(lengths) / MAX_PIECE, -shared[along] / MAX_GAP, whole[along] / MAX_LENGTH) < whole[across]
    small, large = sorted((sides(one), sides(other)), key=np.prod)
    is_crumb = small.prod() < MAX_CRUMB * large.prod() and (whole < SURE_LENGTH * large).all()
    return bool((is_facing and is_compact) or is_crumb)
