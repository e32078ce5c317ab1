"""Soft K-means: EASY's transductive head, in which unlabelled queries pull the class centres towards themselves."""

from dataclasses import dataclass
from typing import ClassVar

from ..arrays import Features, Views, Weights
from .geometry import closeness, joined, unit


@dataclass(frozen=True)
class FittedSoftKMeans:
    support: Features
    membership: Weights
    beta: float
    iterations: int

    def scores(self, queries: Views) -> Weights:
        support, unlabelled = _centred_on_episode(self.support, joined(queries))
        sums = self.membership.mT @ support
        counts = self.membership.sum(axis=-2)[..., None]
        weights = closeness(unlabelled, sums / counts, self.beta)
        # The authors answer with the last iteration's distances, so its update of the centres is never used.
        for _ in range(self.iterations - 1):
            centres = (sums + weights.mT @ unlabelled) / (counts + weights.sum(axis=-2)[..., None])  # eq. 5
            weights = closeness(unlabelled, centres, self.beta)
        return weights


@dataclass(frozen=True)
class SoftKMeans:
    name: ClassVar[str] = "soft-kmeans"
    transductive: ClassVar[bool] = True

    beta: float = 5.0
    iterations: int = 30

    def fit(self, support: Views, membership: Weights) -> FittedSoftKMeans:
        return FittedSoftKMeans(joined(support), membership, self.beta, self.iterations)


def _centred_on_episode(support: Features, queries: Features) -> tuple[Features, Features]:
    """Subtract the mean of support and queries together, then normalise (EASY, eq. 1 and 2)."""
    total = support.sum(axis=-2, keepdims=True) + queries.sum(axis=-2, keepdims=True)
    mean = total / (support.shape[-2] + queries.shape[-2])
    return unit(support - mean), unit(queries - mean)
