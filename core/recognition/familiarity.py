"""How much a picture looks like something taught."""

from functools import cached_property

import numpy as np

from ..arrays import Features, Views, Weights
from ..heads.geometry import joined, unit


class Familiarity:
    def __init__(self, support: Views, membership: Weights) -> None:
        """support: (..., shots, dim) for each view. membership: (shots, classes)."""
        self._shots, self._membership = unit(joined(support)), membership

    def of(self, queries: Views) -> Features:
        """The cosine to the nearest shot, floored at 0. Returns (..., queries)."""
        return np.clip((self._shots @ unit(joined(queries)).mT).max(axis=-2), 0, 1)

    @cached_property
    def threshold(self) -> Features:
        """Half way between how familiar a shot is to the rest of its class, and to the other classes: (..., 1).

        With one shot a class there is only the second, and with one class there is nothing to go by, which gives 0.
        """
        cosines = np.clip(self._shots @ self._shots.mT, 0, 1)
        same = self._membership @ self._membership.mT > 0
        to_others = np.where(same, 0, cosines).max(axis=-1).mean(axis=-1, keepdims=True)
        siblings = same & ~np.eye(len(same), dtype=bool)
        if same.all() or not siblings.any():
            return to_others
        to_own = np.where(siblings, cosines, 0).max(axis=-1)[..., siblings.any(axis=-1)].mean(axis=-1, keepdims=True)
        return (to_own + to_others) / 2
