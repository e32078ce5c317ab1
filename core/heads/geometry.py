"""Vector arithmetic that the heads share."""

import numpy as np

from ..arrays import Features, Views, Weights


def unit(features: Features) -> Features:
    """Project on the unit sphere (EASY, eq. 2). A zero vector stays zero."""
    return features / np.maximum(np.linalg.norm(features, axis=-1, keepdims=True), 1e-12)


def joined(views: Views) -> Features:
    """Concatenate the views (EASY, section 3.3), each at unit length because unlike backbones have unlike scales.

    A lone view keeps its scale, so that a head can centre it before normalising, as the paper does.
    """
    if len(views) == 1:
        return views[0]
    return np.concatenate([unit(view) for view in views], axis=-1)


def closeness(queries: Features, centres: Features, beta: float) -> Weights:
    """Softmax of −β × squared distance (EASY, eq. 6).

    queries: (..., queries, dim). centres: (..., classes, dim). Returns (..., queries, classes).
    """
    # A query's own squared length is the same for every class, so the softmax cancels it.
    return softmax(beta * (2 * queries @ centres.mT - np.square(centres).sum(axis=-1)[..., None, :]))


def softmax(logits: Features) -> Weights:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
