"""Telling similar classes apart by a sharp crop.

The taught crops' patches are clustered into details, such as a king's cross or a card's digit. A crop is described by
how well its best patch matches each, wherever that lies. The details that differ between the classes decide.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features, Views
from ...heads.geometry import unit
from ...heads.linear import ridge

DIM, SHRINKAGE = 128, 0.3
CLUSTERS, CLUSTERED_PATCHES, ROUNDS = 1024, 8192, 2
POWER = 3
"""Of a match, so that only close ones count."""
MIN_VARIANCE, PENALTY = 1e-4, 0.1


@dataclass(frozen=True, eq=False)
class Details:
    mean: Features
    whitening: Features
    """(dim, DIM). It plays down what most patches vary in, such as their colour and their place."""
    centres: Features
    """(clusters, DIM)."""
    usual: Features
    """(clusters): the taught crops' mean matches."""
    emphasis: Features
    """(clusters)."""
    weights: Features
    """(clusters, classes)."""

    @classmethod
    def of(cls, crops: Sequence[Callable[[], Features]], columns: Sequence[int]) -> "Details":
        """Each crop's grid is read twice, since all together are large. `columns` are their classes, from 0."""
        chance, each = np.random.RandomState(0), -(-CLUSTERED_PATCHES // len(crops))
        patches = np.concatenate([(rows := _rows(read()))[chance.permutation(len(rows))[:each]] for read in crops])
        mean = patches.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(patches.T, dtype=np.float32))
        whitening = (axes / np.sqrt(variances.clip(0) + SHRINKAGE * variances.mean() + 1e-9))[:, -DIM:]
        centres = _clustered(chance.permutation(unit((patches - mean) @ whitening)))

        matches = np.array([_matches(read(), mean, whitening, centres) for read in crops])
        membership = np.eye(max(columns) + 1, dtype=np.float32)[columns]
        means = membership.T @ matches / membership.sum(axis=0)[:, None]
        within = (matches - means[columns]).var(axis=0) + MIN_VARIANCE
        # Fisher's ratio, on matches that are brought to one scale.
        usual, emphasis = matches.mean(axis=0), means.var(axis=0) / within * matches.std(axis=0) / within
        weights = ridge((matches - usual) * emphasis, membership, PENALTY).weights.T
        return cls(mean, whitening, centres, usual, emphasis, weights)

    def votes(self, grid: Features) -> Features:
        """Estimates of the one-hot labels, less their mean."""
        matches = _matches(grid, self.mean, self.whitening, self.centres)
        return unit((matches - self.usual) * self.emphasis) @ self.weights


class SharpCrop(tuple[Features, ...]):
    """A crop's views, together with its patch grid."""

    grid: Features
    _last: tuple[Details, Features] | None = None

    @classmethod
    def of(cls, views: Views, grid: Features) -> "SharpCrop":
        made = cls(views)
        made.grid = grid
        return made

    def votes(self, details: Details) -> Features:
        """A stream asks for them on every frame."""
        if not (self._last and self._last[0] is details):
            self._last = details, details.votes(self.grid)
        return self._last[1]


def _rows(grid: Features) -> Features:
    return grid.reshape(-1, grid.shape[-1])


def _matches(grid: Features, mean: Features, whitening: Features, centres: Features) -> Features:
    return (unit((_rows(grid) - mean) @ whitening) @ centres.T).max(axis=0) ** POWER


def _clustered(points: Features) -> Features:
    """K-means on the sphere, from the first points."""
    centres = points[:CLUSTERS]
    for _ in range(ROUNDS):
        sums = 1e-3 * centres
        np.add.at(sums, (points @ centres.T).argmax(axis=1), points)
        centres = unit(sums)
    return centres
