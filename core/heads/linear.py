"""The classifiers that fusion fits on each view. Both take features at unit length, whatever length they are given.

A row whose membership is all zero takes no part, so that the episodes of one batch may differ in their shots.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Features, Weights
from .geometry import lengths, projections, softmax, unit

if TYPE_CHECKING:
    from ..onnx_graph import Value

MAX_LOGISTIC_STEPS = 1000


@dataclass(frozen=True)
class Linear:
    weights: Features
    """(..., classes, dim)."""
    bias: Features | None
    """(..., classes, 1), for logistic regression."""
    loss: Features
    """The objective F that was minimised: (...)."""

    def decisions(self, queries: Features) -> Features:
        """Estimates of the one-hot labels. queries: (..., queries, dim). Returns (..., classes, queries)."""
        raw = projections(self.weights, queries)
        return raw if self.bias is None else softmax(raw + self.bias)

    def in_onnx(self, query: "Value") -> "Value":
        raw = query.unit() @ self.weights.T
        return raw if self.bias is None else (raw + self.bias.T).op("Softmax")


@dataclass(frozen=True)
class Moments:
    """All that ridge regression needs to know of its rows, which are at unit length."""

    gram: Features
    """(..., dim, dim)."""
    sums: Features
    """(..., classes, dim)."""
    rows: Features | int

    def ridge(self, mu: float) -> Linear:
        penalty = mu * np.eye(self.gram.shape[-1], dtype=self.gram.dtype)
        weights = np.linalg.solve(self.gram + penalty, self.sums.mT).mT
        explained = (weights * self.sums).sum(axis=(-2, -1), dtype=np.float64)
        return Linear(weights, None, (self.rows - explained).astype(weights.dtype))


def ridge(support: Features, membership: Weights, mu: float) -> Linear:
    """Minimise ‖Y − WX‖² + μ‖W‖² (MDFM, eq. 1 and 2), in whichever of the dual and the primal is smaller.

    support: (..., shots, dim). membership: (..., shots, classes).
    """
    shots, dim = support.shape[-2:]
    scale = membership.sum(axis=-1, keepdims=True) / lengths(support)
    if shots < dim:
        penalty = mu * np.eye(shots, dtype=support.dtype)
        dual = np.linalg.solve(support @ support.mT * scale * scale.mT + penalty, membership)
        return Linear((dual * scale).mT @ support, None, mu * (dual * membership).sum(axis=(-2, -1)))
    rows = support * scale
    return Moments(rows.mT @ rows, membership.mT @ rows, membership.sum(axis=(-2, -1))).ridge(mu)


def logistic(support: Features, membership: Weights, mu: float) -> Linear:
    """Minimise the cross-entropy plus μ‖W‖²/2, with a free bias, as scikit-learn does with C = 1/μ.

    The cross-entropy curves no more than half a squared error does (Böhning's bound). So each step is a ridge
    regression towards the logits plus twice their error, always with the same matrix, and momentum speeds them up.
    """
    present = membership.sum(axis=-1, keepdims=True)
    share = present / present.sum(axis=-2, keepdims=True)
    rows = unit(support)
    mean = share.mT @ rows
    centred = (rows - mean) * present
    shots, dim = support.shape[-2:]
    penalty = 2 * mu * np.eye(min(shots, dim), dtype=support.dtype)
    if shots < dim:
        gram = centred @ centred.mT
        solution, to_logits = np.linalg.inv(gram + penalty), gram
    else:
        solution, to_logits = centred @ np.linalg.inv(centred.mT @ centred + penalty), centred.mT

    labels = membership.mT
    logits = ahead = targets = np.zeros((*support.shape[:-2], *labels.shape[-2:]), support.dtype)
    # The steps follow from a guess at the root of the condition number. A test for convergence would make an
    # episode's answer depend on the others in its batch.
    stiffness = (1 + shots / (20 * mu)) ** 0.5
    momentum = (stiffness - 1) / (stiffness + 1)
    for step in range(min(round(12 * stiffness), MAX_LOGISTIC_STEPS)):
        targets = (ahead + 2 * (labels - softmax(ahead))) * present.mT
        previous, logits = logits, targets @ solution @ to_logits + targets @ share
        ahead = logits + min(step / (step + 3), momentum) * (logits - previous)

    weights = targets @ solution @ centred if shots < dim else targets @ solution
    surprise = -(labels * np.log(np.maximum(softmax(logits), 1e-30))).sum(axis=(-2, -1))
    loss = surprise + mu / 2 * np.square(weights).sum(axis=(-2, -1))
    return Linear(weights, targets @ share - weights @ mean.mT, loss)
