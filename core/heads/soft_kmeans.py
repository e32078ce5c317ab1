"""Soft K-means: EASY's transductive head, in which unlabelled queries pull the class centres towards themselves."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Features, Views, Weights
from .base import BaseHead
from .concatenating import EasyHead
from .geometry import joined, softmax, unit
from .ncm import NCM
from .stream_kmeans import StreamKMeans


@dataclass(frozen=True)
class FittedSoftKMeans:
    support: Features
    membership: Weights
    beta: float
    iterations: int

    def scores(self, queries: Views) -> Weights:
        """A centre is a weighted sum of its class's shots and the queries (eq. 5), so the iterations need only the
        inner products of those, however long the features are.
        """
        support, unlabelled = _centred_on_episode(self.support, joined(queries))
        sums, counts = self.membership.mT @ support, self.membership.sum(axis=0)[:, None]
        sums_squared = np.vecdot(sums, sums)[..., None]
        to_sums, among = sums @ unlabelled.mT, unlabelled @ unlabelled.mT
        weights = np.zeros_like(to_sums)  # (..., classes, queries). With none, the centres are the class means.
        for _ in range(self.iterations):
            mass = counts + weights.sum(axis=-1, keepdims=True)
            to_totals = to_sums + weights @ among
            totals_squared = sums_squared + np.vecdot(weights, to_sums + to_totals)[..., None]
            weights = softmax(self.beta * (2 * to_totals / mass - totals_squared / mass**2))  # eq. 6
        return weights.mT


@dataclass(frozen=True)
class SoftKMeans(EasyHead):
    name = "soft-kmeans"
    transductive = True

    beta: float = 5.0
    iterations: int = 30
    stream: Literal["safe", "paper"] = "safe"
    """Which form judges frames that come one at a time. `beta` and `iterations` are the paper form's alone."""

    def fit(self, support: Views, membership: Weights) -> FittedSoftKMeans:
        return FittedSoftKMeans(joined(support), membership, self.beta, self.iterations)

    def for_streams(self) -> BaseHead:
        return StreamKMeans() if self.stream == "safe" else self

    def for_onnx(self) -> tuple[BaseHead, str]:
        return NCM(), "Soft K-means learns from recent frames, which a file cannot. It holds NCM, where that starts."


def _centred_on_episode(support: Features, queries: Features) -> tuple[Features, Features]:
    """Subtract the mean of support and queries together, then normalise (EASY, eq. 1 and 2)."""
    total = support.sum(axis=-2, keepdims=True) + queries.sum(axis=-2, keepdims=True)
    mean = total / (support.shape[-2] + queries.shape[-2])
    return unit(support - mean), unit(queries - mean)
