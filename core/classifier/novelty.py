"""How much of a hand's or a body's shape no mix of a class's shots can rebuild."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Features

_MU = 0.03

_ALONE = 0.7
"""Stands in for the other classes' residual where there are none."""


class Novelty:
    """The residual of ridge regression on a class's shots, over the root of the mean residual under the other classes,
    so that what every class shares counts for less.
    """

    def __init__(self, classes: Sequence[Features]) -> None:
        """classes: (..., shots, dim) each, at unit length."""
        grams = (own @ own.mT + _MU * np.eye(own.shape[-2], dtype=own.dtype) for own in classes)
        bases = [np.linalg.solve(np.linalg.cholesky(gram), own) for gram, own in zip(grams, classes, strict=True)]
        self._basis = np.concatenate(bases, axis=-2)
        self._starts = np.cumsum([0, *(own.shape[-2] for own in classes[:-1])])

    def of(self, points: Features) -> Features:
        """points: (..., points, dim), at unit length. Returns (..., classes, points)."""
        residuals = np.maximum(1 - np.add.reduceat(np.square(self._basis @ points.mT), self._starts, axis=-2), 1e-6)
        if len(self._starts) == 1:
            return residuals / _ALONE**0.5
        others = np.maximum(residuals.sum(axis=-2, keepdims=True) - residuals, 1e-6) / (len(self._starts) - 1)
        return residuals / np.sqrt(others)
