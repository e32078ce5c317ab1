"""MDFM's self-training for one view (Algorithm 1): adopt the most confident unlabelled pictures, refit, and repeat."""

from collections.abc import Callable

import numpy as np

from ..arrays import Features, Indexes, Weights
from .geometry import unit
from .linear import logistic

Learn = Callable[[Indexes, Weights], Features]
"""Takes more rows, (episodes, new), with their labels, (episodes, new, classes). A label of zeros is passed over.

Returns the decisions on every row, (episodes, classes, rows), by all the labels so far.
"""


def self_trained(
    rows: Features, membership: Weights, learner: Callable[[Features], Learn], patience: int, *, each_class: bool
) -> Weights:
    """Labels for the rows, of which the first are the shots and the rest are unlabelled. All zero where not adopted.

    The paper's text adopts one picture a round. The class that gets it then wins the next, and soon has them all, so
    `each_class` adopts one for every class, as the authors' code for a sibling method does.

    The paper stops when the classifier is "stable". Here that is when `patience` rounds in a row have changed the
    predicted class of no picture still waiting, or when none is left.

    rows: (..., rows, dim). membership: (shots, classes). Returns (..., rows, classes).
    """
    flat = unit(rows).reshape(-1, *rows.shape[-2:])
    (episodes, count, _), (shots, classes) = flat.shape, membership.shape
    each, one_hot = np.arange(episodes)[:, None], np.eye(classes, dtype=rows.dtype)
    labels = np.zeros((episodes, count, classes), rows.dtype)
    labels[:, :shots] = membership
    waiting = np.tile(np.arange(count) >= shots, (episodes, 1))
    calm = np.zeros(episodes, int)

    learn = learner(flat)
    decisions = learn(np.tile(np.arange(shots), (episodes, 1)), labels[:, :shots])
    predicted = decisions.argmax(axis=-2)
    while waiting.any():
        candidates = waiting[:, None] & (predicted[:, None] == np.arange(classes)[:, None] if each_class else True)
        chosen = np.where(candidates, decisions.max(axis=-2, keepdims=True), -np.inf).argmax(axis=-1)
        new = one_hot[predicted[each, chosen]] * candidates.any(axis=-1, keepdims=True)
        np.add.at(labels, (each, chosen), new)
        waiting &= ~labels.any(axis=-1)
        decisions = learn(chosen, new)
        before, predicted = predicted, decisions.argmax(axis=-2)
        calm = np.where(((before != predicted) & waiting).any(axis=-1), 0, calm + 1)
        waiting[calm >= patience] = False
    return labels.reshape(*rows.shape[:-1], classes)


class RidgeLearner:
    """Gives what refitting would (eq. 9), by taking out of the Gram matrix what the new rows explain."""

    def __init__(self, rows: Features, mu: float) -> None:
        self._gram, self._mu = rows @ rows.mT, mu
        self._factor = self._gram[:, :0]
        """What has been taken out is its transpose times itself."""
        self._decisions = np.zeros((len(rows), 1, rows.shape[1]), rows.dtype)

    def __call__(self, new: Indexes, labels: Weights) -> Features:
        each, present = np.arange(len(new))[:, None], labels.sum(axis=-1, keepdims=True)
        unexplained = (self._gram[each, new] - self._factor[each, :, new] @ self._factor) * present
        among = unexplained[each, :, new] * present + self._mu * np.eye(new.shape[1], dtype=labels.dtype)
        whitening = np.linalg.inv(np.linalg.cholesky(among))
        factor = whitening @ unexplained
        self._decisions = self._decisions + (whitening @ (labels - self._decisions[each, :, new])).mT @ factor
        self._factor = np.concatenate([self._factor, factor], axis=1)
        return self._decisions


class LogisticLearner:
    def __init__(self, rows: Features, mu: float) -> None:
        # Only inner products matter, and these coordinates keep them with no more numbers than there are rows.
        self._rows, self._mu = np.asarray(np.linalg.qr(rows.mT, mode="r")).mT, mu
        self._labels = np.zeros((*rows.shape[:2], 1), rows.dtype)

    def __call__(self, new: Indexes, labels: Weights) -> Features:
        self._labels = self._labels + np.eye(self._rows.shape[1], dtype=labels.dtype)[new].mT @ labels
        return logistic(self._rows, self._labels, self._mu).decisions(self._rows)
