"""Fusion for queries that are judged together, so that each one helps to name the others.

Ridge regression is the mean of a Gaussian process. Whatever the shots leave unexplained in two queries correlates their
errors, so each query is scored again as if all the others, with their present labels, were shots too. Its own label is
left out, or it would only confirm itself.

With few shots, some classes also attract too many queries. Evening out the classes mends that, but is wrong when they
really are uneven. So it is done in a second solution, which is kept only if the process finds it about as likely.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Features, Views, Weights
from .base import BaseHead
from .fusion import FittedFusion, Fusion
from .geometry import softmax, unit
from .linear import Moments
from .support import Support

MAX_BIAS = 1.2
"""Evening out can give a class at most this lead, in logits, at one shot. It falls as the shots' noise does."""

BALANCING_ROUNDS, BALANCING_POWER = 3, 0.8
"""Of Sinkhorn's iteration. A power below 1 stops short of equal shares."""


@dataclass(frozen=True)
class TransductiveFusion(BaseHead):
    name = "transductive-fusion"
    transductive = takes_crops = True

    mu: float = 0.03
    beta: float = 8.0
    noise: float = 0.3
    """Of a query's label, relative to its unexplained variance. More gives the other queries less say."""
    iterations: int = 10
    tolerance: float = 1.4
    """The even solution is kept unless its misfit is so many times the other's. With 0, none is tried."""

    @property
    def fusion(self) -> Fusion:
        return Fusion(mu=self.mu, beta=self.beta)

    def fit_on(self, support: Support) -> "FittedTransductiveFusion":
        fitted, rows = self.fusion.solve(replace(support, unlabelled=None)), support.moments or support.crop_rows()[0]
        shots = len(support.membership) if support.class_sizes is None else float(support.class_sizes.sum())
        max_bias = MAX_BIAS * (support.membership.shape[1] / shots) ** 0.5
        return FittedTransductiveFusion(self, fitted, tuple(_explaining(view, self.mu) for view in rows), max_bias)

    def for_streams(self) -> BaseHead:
        return replace(self, tolerance=0)

    def for_onnx(self) -> tuple[BaseHead, str]:
        return self.fusion, "A file classifies each picture alone, so it holds plain fusion."


@dataclass(frozen=True)
class _View:
    """One view of the queries. The arrays over classes are (..., classes, queries)."""

    decisions: Features
    precision: Features
    """(..., queries, queries): the inverse covariance of the decisions' errors."""
    weights: Weights
    """(..., 1, queries)."""

    def misfit(self, labels: Weights) -> Features:
        errors = labels - self.decisions
        return (self.weights * (errors @ self.precision) * errors).sum(axis=(-2, -1), keepdims=True)


@dataclass(frozen=True)
class FittedTransductiveFusion:
    head: TransductiveFusion
    fusion: FittedFusion
    explaining: Views
    """(..., directions, dim) for each view. A unit query's squared products with them are what the shots explain."""
    max_bias: float

    def scores(self, queries: Views) -> Weights:
        views = self._views(queries)
        # With labels Y, the leave-one-out decisions are offset + Y @ influence.
        identity = np.eye(queries[0].shape[-2], dtype=views[0].precision.dtype)
        pulls = [identity - view.precision / np.linalg.diagonal(view.precision)[..., None, :] for view in views]
        pairs = list(zip(views, pulls, strict=True))
        alone = np.sum([view.weights * view.decisions for view in views], axis=0)
        offset = alone - np.sum([view.weights * (view.decisions @ pull) for view, pull in pairs], axis=0)
        influence = np.sum([view.weights * pull for view, pull in pairs], axis=0)

        solutions, misfits = [], []
        for assign in (softmax, partial(_evened, max_bias=self.max_bias)):
            scores = labels = assign(self.head.beta * alone)
            for _ in range(self.head.iterations):
                scores = assign(self.head.beta * (offset + labels @ influence))
                labels = (labels + scores) / 2
            if not self.head.tolerance:
                return scores.mT
            winners = (scores == scores.max(axis=-2, keepdims=True)).astype(scores.dtype)
            solutions.append(scores)
            misfits.append(np.sum([view.misfit(winners) for view in views], axis=0))
        return np.where(misfits[1] < self.head.tolerance * misfits[0], solutions[1], solutions[0]).mT

    def _views(self, queries: Views) -> list[_View]:
        weights, views = self.fusion.weights_for(queries), []
        for at, points in enumerate(map(unit, queries)):
            explained = points @ self.explaining[at].mT
            covariance = points @ points.mT - explained @ explained.mT
            variance = np.maximum(np.linalg.diagonal(covariance).mean(axis=-1), 1e-4)[..., None, None]
            noise = self.head.noise * np.eye(points.shape[-2], dtype=points.dtype)
            precision = np.linalg.inv(covariance / variance + noise)
            views.append(_View(self.fusion.classifiers[at].decisions(points), precision, weights[at]))
        return views


def _explaining(rows: Features | Moments, mu: float) -> Features:
    if not isinstance(rows, Moments) and rows.shape[-2] < rows.shape[-1]:
        rows = unit(rows)
        penalty = mu * np.eye(rows.shape[-2], dtype=rows.dtype)
        return np.linalg.inv(np.linalg.cholesky(rows @ rows.mT + penalty)) @ rows
    powers, directions = np.linalg.eigh(rows.gram if isinstance(rows, Moments) else unit(rows).mT @ unit(rows))
    return np.sqrt(powers.clip(0) / (powers.clip(0) + mu))[..., None] * directions.mT


def _evened(logits: Features, max_bias: float) -> Weights:
    """A softmax in which the classes that get few of the queries have a lead."""
    scores, bias = softmax(logits), 0
    for _ in range(BALANCING_ROUNDS):
        bias = BALANCING_POWER * (bias - np.log(scores.mean(axis=-1, keepdims=True) + 1e-3))
        bias = np.minimum(bias - bias.min(axis=-2, keepdims=True), max_bias)
        scores = softmax(logits + bias)
    return scores
