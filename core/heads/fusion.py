"""MDFM's decision fusion: a ridge classifier for each view, weighted by how well each fits the support set."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from ..arrays import Features, Views, Weights
from .geometry import softmax, unit


def ridge(support: Features, membership: Weights, mu: float) -> Features:
    """Ridge regression on one-hot labels (MDFM, eq. 2), solved in whichever of the dual and the primal is smaller.

    support: (..., shots, dim). membership: (..., shots, classes). Returns (..., dim, classes).
    """
    shots, dim = support.shape[-2:]
    penalty = mu * np.eye(min(shots, dim), dtype=support.dtype)
    if shots < dim:
        return support.mT @ np.linalg.solve(support @ support.mT + penalty, membership)
    return np.linalg.solve(support.mT @ support + penalty, support.mT @ membership)


def ridge_loss(support: Features, membership: Weights, classifier: Features, mu: float) -> Features:
    """The objective F that `ridge` minimises (MDFM, eq. 1). Returns (...)."""
    misfit = np.square(membership - support @ classifier).sum(axis=(-2, -1))
    return misfit + mu * np.square(classifier).sum(axis=(-2, -1))


def view_weights(losses: Features, eta: float) -> Weights:
    """Minimise Σ ΩF + η‖Ω‖² over the simplex (MDFM, eq. 4 to 6), by projecting −F/2η on it.

    losses: (..., views). Returns (..., views).
    """
    point = -losses / (2 * eta)
    descending = np.flip(np.sort(point, axis=-1), axis=-1)
    # Entry k is the shift that makes the k largest coordinates sum to 1. The largest such shift is the right one.
    shifts = (descending.cumsum(axis=-1) - 1) / np.arange(1, point.shape[-1] + 1, dtype=point.dtype)
    return np.maximum(point - shifts.max(axis=-1, keepdims=True), 0)


@dataclass(frozen=True)
class FittedFusion:
    classifiers: tuple[Features, ...]
    view_weights: Weights
    beta: float

    def scores(self, queries: Views) -> Weights:
        decisions = np.stack([unit(view) @ w for view, w in zip(queries, self.classifiers, strict=True)], axis=-1)
        return softmax(self.beta * (decisions * self.view_weights[..., None, None, :]).sum(axis=-1))  # eq. 7


@dataclass(frozen=True)
class Fusion:
    name: ClassVar[str] = "fusion"
    transductive: ClassVar[bool] = False

    mu: float = 0.1
    eta: float = 0.5
    losses: Literal["unit", "literal"] = "unit"
    """F grows with the shots until one view takes all the weight, unless it is scaled to unit length first."""
    beta: float = 10.0
    """Sharpens the scores. It never changes which class wins."""

    def fit(self, support: Views, membership: Weights) -> FittedFusion:
        views = [unit(view) for view in support]
        classifiers = tuple(ridge(view, membership, self.mu) for view in views)
        losses = np.stack([ridge_loss(v, membership, w, self.mu) for v, w in zip(views, classifiers, strict=True)], -1)
        weights = view_weights(unit(losses) if self.losses == "unit" else losses, self.eta)
        return FittedFusion(classifiers, weights, self.beta)
