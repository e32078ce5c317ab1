"""MDFM's decision fusion: a linear classifier for each view, weighted by how well each fits the support set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..arrays import Features, Views, Weights
from ..errors import UsageError
from .base import BaseHead
from .geometry import lengths, softmax, unit
from .linear import Linear, logistic, ridge
from .self_training import LogisticLearner, RidgeLearner, self_trained
from .subspace import SUBSPACES, Subspace, Whole
from .support import Support

if TYPE_CHECKING:
    from ..onnx_graph import Value

MAX_BOOST = 2.0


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
    may_lack_views: bool = False

    def scores(self, queries: Views) -> Weights:
        points = [subspace.place(view) for subspace, view in zip(self.subspaces, queries, strict=True)]
        return self.fused(points, self.weights_for(queries) if self.may_lack_views else None)

    def fused(self, points: Sequence[Features], weights: Sequence[Weights] | None = None) -> Weights:
        """The weighted sum of the views' decisions (eq. 7), for queries already in the subspaces."""
        weights = weights or [self.view_weights[..., at, None, None] for at in range(len(points))]
        parts = zip(weights, self.classifiers, points, strict=True)
        return softmax(self.beta * np.sum([weight * each.decisions(view) for weight, each, view in parts], axis=0)).mT

    def weights_for(self, queries: Views) -> list[Weights]:
        """A view that a query lacks, as landmarks without a hand, passes its weight on. (..., 1, queries) each."""
        weights = [
            self.view_weights[..., at, None, None] * (lengths(view).mT > 1e-6) for at, view in enumerate(queries)
        ]
        total = np.maximum(np.sum(weights, axis=0), 1e-12)
        return [weight / total for weight in weights]

    def in_onnx(self, views: Sequence["Value"]) -> "Value":
        """For one query. views: (1, dim) each. Returns (1, classes)."""
        parts = zip(views, self.subspaces, self.classifiers, self.view_weights, strict=True)
        terms = [linear.in_onnx(subspace.in_onnx(view)) * weight for view, subspace, linear, weight in parts]
        return (reduce(add, terms) * float(self.beta)).op("Softmax")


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
class Fusion(BaseHead):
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
        vars(self).update(  # These follow from the options.
            transductive=self.subspace != "none" and self.subspace_on == "episode",
            takes_crops=(self.crops, self.classifier, self.subspace) == ("rows", "ridge", "none"),
            self_training=self.patience,
        )

    def fit_on(self, support: Support) -> FittedFusion | AwaitingQueries:
        return AwaitingQueries(self._given(support), *self._rows(support)) if self.transductive else self.solve(support)

    def solve(self, support: Support) -> FittedFusion:
        """On the support alone."""
        head = self._given(support)
        if support.moments and self.takes_crops and not support.unlabelled:
            subspaces = [Whole(view.sums, 0) for view in support.moments]
            fitted = head._weighed(subspaces, [view.ridge(self.mu) for view in support.moments])
        else:
            rows, membership = self._rows(support)
            fitted = head.fit_in(self.subspaces_of(rows), rows[0].shape[-2], membership)
        if support.class_sizes is not None and self.classifier == "ridge":
            fitted = _balanced(fitted, support.class_sizes)
        return replace(fitted, may_lack_views=bool(support.view_weights))

    def for_onnx(self) -> tuple[BaseHead, str | None]:
        remark = "A file classifies each picture alone, so it has subspace_on=support." if self.transductive else None
        return replace(self, subspace_on="support"), remark

    def subspaces_of(self, views: Views) -> list[Subspace]:
        return [SUBSPACES[self.subspace](view, self.dimensions) for view in views]

    def fit_in(self, subspaces: Sequence[Subspace], rows: int, membership: Weights) -> FittedFusion:
        """On the first `rows` points of each subspace: the shots, then any unlabelled pictures."""
        classifiers = [self._classifier(subspace.points[..., :rows, :], membership) for subspace in subspaces]
        return self._weighed(subspaces, classifiers)

    def _given(self, support: Support) -> "Fusion":
        known = support.view_weights and self.weights == "learned"
        return replace(self, weights="/".join(map(str, support.view_weights))) if known else self

    def _rows(self, support: Support) -> tuple[Views, Weights]:
        """The shots or their crops, and then any unlabelled pictures."""
        rows, membership = support.crop_rows() if self.takes_crops else (support.views, support.membership)
        return _followed_by(rows, support.unlabelled) if support.unlabelled else rows, membership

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


def _balanced(fitted: FittedFusion, sizes: Features) -> FittedFusion:
    """Ridge gives a class with far fewer shots than the largest too low a score for its own new pictures."""
    boost = ((sizes.max() / (2 * sizes[:, None])) ** 0.35).clip(1, MAX_BOOST)
    if (boost == 1).all():
        return fitted
    return replace(fitted, classifiers=[replace(each, weights=boost * each.weights) for each in fitted.classifiers])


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
