"""The shots, the class means and any query, laid out in two dimensions."""

import numpy as np

from ..arrays import Features, Views
from ..heads.geometry import on_one_sphere
from ..heads.ncm import class_means
from .shots import Shots

MAX_SHOTS = 200
"""That have a say in the axes."""


class FeatureMap:
    """The axes come from the shots alone, so they stand still while the query moves. Every shot lies within 1 of 0."""

    def __init__(self, support: Shots, previous: "FeatureMap | None" = None) -> None:
        """After an edit, the new map is turned to lie as much like the `previous` one as it can."""
        self.support = support
        shots = on_one_sphere(support.views)
        means = class_means(shots, support.membership)
        self._centre = means.mean(axis=0)
        # The class means choose the axes. The shots count for less, and matter where under three classes span no plane.
        some = shots[:: -(-len(shots) // MAX_SHOTS)] - self._centre
        rows = np.vstack([means - self._centre, some * (len(means) / len(some)) ** 0.5 / 4])
        self._axes = np.linalg.svd(rows, full_matrices=False)[2][:2].T
        if previous and previous._axes.shape == self._axes.shape:
            left, _, right = np.linalg.svd(self._axes.T @ previous._axes)
            self._axes = self._axes @ left @ right
        self._reach = max(float(np.linalg.norm((shots - self._centre) @ self._axes, axis=1).max()), 0.1)
        self.shots, self.means = self._placed(shots), self._placed(means)

    def place(self, query: Views) -> tuple[float, float]:
        """query: (1, dim) for each view."""
        x, y = self._placed(on_one_sphere(query))[0].tolist()
        return x, y

    def _placed(self, points: Features) -> Features:
        return (points - self._centre) @ self._axes / self._reach
