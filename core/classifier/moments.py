"""Keeping ridge regression's sums up to date as shots come and go, so that a refit need not read them all again."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Features, Weights
from ..heads.geometry import lengths
from ..heads.linear import Moments

MIN_ROWS = 2048
"""With fewer, fitting afresh takes no time."""

_BLOCK = 128


class RunningMoments:
    """Of one view."""

    def __init__(self, dim: int) -> None:
        self._gram = np.zeros((dim, dim))
        self._counted: Mapping[int, Features] = {}
        self._sums: dict[int, Features] = {}

    def of(self, shots: Mapping[int, Features], membership: Weights) -> Moments:
        """shots: the rows of each, (crops, dim), by id. An array that is the same object has not changed."""
        stale = [shot for shot, rows in self._counted.items() if shots.get(shot) is not rows]
        if 2 * len(stale) > len(self._counted):  # The rounding of what has gone would outweigh what is left.
            self._gram, self._counted, self._sums, stale = np.zeros_like(self._gram), {}, {}, []
        self._count(stale, self._counted, -1)
        self._count([shot for shot, rows in shots.items() if self._counted.get(shot) is not rows], shots, 1)
        self._counted, self._sums = shots, {shot: self._sums[shot] for shot in shots}
        sums = membership.T @ np.array(list(self._sums.values()))
        return Moments(self._gram.astype(np.float32), sums, sum(map(len, shots.values())))

    def _count(self, chosen: Sequence[int], shots: Mapping[int, Features], sign: int) -> None:
        for start in range(0, len(chosen), _BLOCK):
            block = chosen[start : start + _BLOCK]
            crops = np.array([shots[shot] for shot in block])
            crops /= lengths(crops)
            rows = crops.reshape(-1, crops.shape[-1])
            (np.add if sign > 0 else np.subtract)(self._gram, rows.T @ rows, out=self._gram)
            self._sums.update(zip(block, crops.sum(axis=1), strict=True))
