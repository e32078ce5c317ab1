"""What differs for the `hands` model, whose first two views are absent when no hand is found."""

import numpy as np

from ..arrays import Features, Views, Weights
from ..backbones.landmarks.hand_shape import UPRIGHT_DIM
from ..heads.geometry import lengths
from ..heads.listed_crops import Crops
from .familiarity import Familiarity

VIEW_WEIGHTS = 0.85, 0.1, 0.05
"""MDFM weighs a view by how well it fits the shots. Appearance fits them best, and is worst on another person."""

ALLOWED_NOVELTY = 0.185
"""Landmarks mean the same in every room, so this need not be estimated from the shots."""


class HandFamiliarity:
    """By the hand's shape. Only where no hand is found does the look of the picture count.

    The shape is not whitened, since its limit is a fixed distance between landmarks.
    """

    def __init__(self, support: Views, membership: Weights, crops: Crops | None) -> None:
        self._shape = Familiarity(_upright(support), membership, whiten=False)
        self._picture = Familiarity(support[2:], membership, crops and crops[2:])
        self._allowed = ALLOWED_NOVELTY * (0.8 + 1 / membership.sum(axis=0).clip(max=5))

    def of(self, queries: Views) -> Features:
        by_shape = 1 / (1 + np.square((self._shape.novelty(_upright(queries)) / self._allowed[:, None]).min(axis=-2)))
        return np.where(_has_hand(queries)[..., 0], by_shape, self._picture.of(queries[2:]))


def _has_hand(views: Views) -> np.ndarray:
    return lengths(views[0]) > 1e-6


def _upright(views: Views) -> Views:
    return (views[0][..., :UPRIGHT_DIM],)
