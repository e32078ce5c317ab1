"""What differs for the models `hands` and `body`, whose first two views are absent when no figure is found."""

from typing import NamedTuple

import numpy as np

from ..arrays import Features, Views, Weights
from ..backbones.landmarks import body_shape, hand_shape
from ..heads.geometry import lengths, unit
from ..heads.listed_crops import Crops
from .familiarity import Familiarity, spread

VIEW_WEIGHTS = 0.85, 0.1, 0.05
"""MDFM weighs a view by how well it fits the shots. Appearance fits them best, and is worst on another person."""

MAX_COMPARED = 100
"""So many of a class's shots show how much it varies."""


class _Limit(NamedTuple):
    """The novelty that a shape may have. Landmarks mean the same in every room, so most of it needs no shots."""

    dim: int
    """So much of the shape's vector is judged."""
    fixed: float
    one_shot: float = 0
    """This much more for a class of one shot, which shrinks until it has five."""
    variety: float = 0
    """And this share of the distance between the class's own shots."""


_LIMITS = {
    hand_shape.DIM: [_Limit(hand_shape.UPRIGHT_DIM, 0.148, 0.185)],
    # A pose may be loosely made to the taught side. The whole vector forgives a mirror image, so its limit is tighter.
    body_shape.DIM: [_Limit(body_shape.EXACT_DIM, 0.54), _Limit(body_shape.DIM, 0.176, 0.22, 1)],
}


class HandFamiliarity:
    """By the shape of the hand or the body, which is not whitened, since its limit is a distance between landmarks.

    Where none is found, the look of the picture counts, but only for a class that mostly has none in its shots either.
    Otherwise the room would give a sign.
    """

    def __init__(self, support: Views, membership: Weights, crops: Crops | None) -> None:
        self._picture = Familiarity(support[2:], membership, crops and crops[2:])
        counts = membership.sum(axis=0)
        self._by_look = _is_found(support[0]) @ membership < counts / 2
        self._shapes: list[tuple[int, Familiarity, Features]] = []
        for dim, fixed, one_shot, variety in _LIMITS[support[0].shape[-1]]:
            shapes, allowed = support[0][..., :dim], fixed + one_shot / counts.clip(max=5)
            if variety:
                own = [_variety(shapes[..., spread(column, MAX_COMPARED), :]) for column in membership.T]
                allowed = allowed + variety * np.stack(own, axis=-1)
            self._shapes.append((dim, Familiarity((shapes,), membership, whiten=False), allowed[..., None]))

    def of(self, queries: Views) -> Features:
        excess = [each.novelty((queries[0][..., :dim],)) / allowed for dim, each, allowed in self._shapes]
        familiarity = 1 / (1 + np.square(np.min(excess, axis=(0, -2))))
        if (found := _is_found(queries[0])).all():
            return familiarity
        novelty = self._picture.novelty(queries[2:])
        by_look = (self._by_look[..., None] & (novelty == novelty.min(axis=-2, keepdims=True))).any(axis=-2)
        return np.where(found, familiarity, by_look * self._picture.of(queries[2:]))


def _is_found(shapes: Features) -> np.ndarray:
    return lengths(shapes)[..., 0] > 1e-6


def _variety(shapes: Features) -> Features:
    """The mean residual of a shape under the nearest other one. shapes: (..., shots, dim). Returns (...)."""
    found, points = _is_found(shapes), unit(shapes)
    nearest = (np.square(points @ points.mT) * (1 - np.eye(shapes.shape[-2]))).max(axis=-1)
    count = found.sum(axis=-1)
    return ((1 - nearest) * found).sum(axis=-1) / count.clip(min=1) * (count > 1)
