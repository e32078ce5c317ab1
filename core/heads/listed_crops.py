"""A project's crops as they lie in memory. One array of them all would be a second copy, made at every refit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Indexes


@dataclass(frozen=True, eq=False)
class ListedCrops:
    """It stands in for an array of (shots, crops, dim), which `np.asarray` makes."""

    shots: Sequence[Features]

    def take(self, indices: Indexes, axis: int) -> "ListedCrops":
        return ListedCrops([self.shots[row] for row in indices])

    def __array__(self, dtype: None = None, copy: None = None) -> Features:
        return np.array(self.shots)


Crops = tuple[Features | ListedCrops, ...]
"""(..., shots, crops, dim) for each view."""
