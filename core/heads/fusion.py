"""MDFM's decision fusion: a linear classifier for each view, weighted by how well each fits the support set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..arrays import Features, Views, Weights
from ..errors import UsageError
from .geometry import softmax, unit
from .linear import Linear, Moments, logistic, ridge
from .self_training import LogisticLearner, RidgeLearner, self_trained
from .subspace import SUBSPACES, Subspace, Whole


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
    subspaces: Sequence[Subspace]
    classifiers: Sequence[Linear]
    view_weights: Weights
    beta: float

    def scores(self, queries: Views) -> Weights:
        return self.fused([subspace.place(view) for subspace, view in zip(self.subspaces, queries, strict=True)])

    def fused(self, points: Sequence[Features]) -> Weights:
        """The weighted sum of the views' decisions (eq. 7), for queries already in the subspaces."""
        decisions = [
            self.view_weights[..., at, None, None] * classifier.decisions(view)
            for at, (classifier, view) in enumerate(zip(self.classifiers, points, strict=True))
        ]
        return softmax(self.beta * np.sum(decisions, axis=0)).mT


@dataclass(frozen=True)
class AwaitingQueries:
    """Fusion in subspaces that the queries help to fit. Nothing can be done until they come."""

    head: "Fusion"
    rows: Views
    membership: Weights

    def scores(self, queries: Views) -> Weights:
        known = self.rows[0].shape[-2]
        subspaces = self.head.subspaces_of(_followed_by(self.rows, queries))
        fitted = self.head.fit_in(subspaces, known, self.membership)
        return fitted.fused([subspace.points[..., known:, :] for subspace in subspaces])


@dataclass(frozen=True)
class Fusion:
    name = "fusion"

    mu: float = 0.03
    eta: float = 0.5
    losses: Literal["unit", "literal"] = "unit"
    """F grows with the shots until one view takes all the weight, unless it is scaled to unit length first."""
    beta: float = 8.0
    """Sharpens the scores. It never changes which class wins."""
    weights: str = "learned"
    """Or `equal`, or one share for each view, as in `0.3/0.7`."""
    classifier: Literal["ridge", "logistic"] = "ridge"
    crops: Literal["rows", "mean"] = "rows"
    """Whether plain ridge gets each crop of a shot as a row of its own, and so learns to ignore how they differ."""
    subspace: Literal["none", "pca", "laplacian"] = "none"
    dimensions: int = 16
    subspace_on: Literal["support", "episode"] = "support"
    adopt: Literal["each-class", "one"] = "each-class"
    """What a round of self-training takes."""
    patience: int = 5
    """Self-training's stopping rule."""

    def __post_init__(self) -> None:
        if self.weights not in ("learned", "equal"):
            _shares(self.weights)

    @property
    def transductive(self) -> bool:
        return self.subspace != "none" and self.subspace_on == "episode"

    @property
    def takes_crops(self) -> bool:
        return (self.crops, self.classifier, self.subspace) == ("rows", "ridge", "none")

    def fit(
        self, support: Views, membership: Weights, unlabelled: Views | None = None, crops: Views | None = None
    ) -> FittedFusion | AwaitingQueries:
        """`unlabelled` pictures, (..., pictures, dim) for each view, are for self-training.

        `crops`, (..., shots, crops, dim) for each view, are what `support` is the average of.
        """
        if crops and self.takes_crops:
            support = tuple(view.reshape(*view.shape[:-3], -1, view.shape[-1]) for view in crops)
            membership = membership.repeat(crops[0].shape[-2], axis=0)
        rows = _followed_by(support, unlabelled) if unlabelled else support
        if self.transductive:
            return AwaitingQueries(self, rows, membership)
        return self.fit_in(self.subspaces_of(rows), rows[0].shape[-2], membership)

    def subspaces_of(self, views: Views) -> list[Subspace]:
        return [SUBSPACES[self.subspace](view, self.dimensions) for view in views]

    def fit_in(self, subspaces: Sequence[Subspace], rows: int, membership: Weights) -> FittedFusion:
        """On the first `rows` points of each subspace: the shots, then any unlabelled pictures."""
        classifiers = [self._classifier(subspace.points[..., :rows, :], membership) for subspace in subspaces]
        return self._weighed(subspaces, classifiers)

    def fit_moments(self, moments: Sequence[Moments]) -> FittedFusion:
        """The same as `fit` on the crops that they sum up, for a head that `takes_crops`."""
        return self._weighed([Whole(view.sums, 0) for view in moments], [view.ridge(self.mu) for view in moments])

    def _weighed(self, subspaces: Sequence[Subspace], classifiers: Sequence[Linear]) -> FittedFusion:
        losses = np.stack([classifier.loss for classifier in classifiers], axis=-1)
        return FittedFusion(subspaces, classifiers, self._view_weights(losses), self.beta)

    def _classifier(self, rows: Features, membership: Weights) -> Linear:
        fit, learner = (ridge, RidgeLearner) if self.classifier == "ridge" else (logistic, LogisticLearner)
        if rows.shape[-2] > len(membership):
            each_class = self.adopt == "each-class"
            membership = self_trained(
                rows, membership, partial(learner, mu=self.mu), self.patience, each_class=each_class
            )
        return fit(rows, membership, self.mu)

    def _view_weights(self, losses: Features) -> Weights:
        if self.weights == "learned":
            return view_weights(unit(losses) if self.losses == "unit" else losses, self.eta)
        views = losses.shape[-1]
        shares = [1.0] * views if self.weights == "equal" else _shares(self.weights)
        if len(shares) != views:
            raise UsageError(f"weights={self.weights} has {len(shares)} shares, and the views number {views}.")
        return np.array(shares, losses.dtype) / sum(shares)


def _followed_by(first: Views, second: Views) -> Views:
    return tuple(np.concatenate(pair, axis=-2) for pair in zip(first, second, strict=True))


def _shares(text: str) -> list[float]:
    try:
        shares = [float(share) for share in text.split("/")]
        if min(shares) >= 0 and 0 < sum(shares) < math.inf:
            return shares
    except ValueError:
        pass
    raise UsageError(f"The head option weights must be learned, equal, or shares such as 0.3/0.7, not {text!r}.")
