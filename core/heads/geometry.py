"""Vector arithmetic that the heads share."""

import numpy as np

from ..arrays import Features, Views, Weights


def lengths(features: Features) -> Features:
    """Never quite 0, so that a zero vector stays zero when divided by it. Returns (..., pictures, 1).

    Dividing a small product by these is much quicker than normalising the features that went into it.
    """
    return np.maximum(np.sqrt(np.vecdot(features, features)), 1e-12)[..., None]


def unit(features: Features) -> Features:
    """Project on the unit sphere (EASY, eq. 2)."""
    return features / lengths(features)


def projections(directions: Features, pictures: Features) -> Features:
    """Inner products with the pictures at unit length.

    directions: (..., classes, dim). pictures: (..., pictures, dim). Returns (..., classes, pictures).
    """
    # A matrix product begins by repacking the pictures, which for a few classes costs more than the arithmetic.
    few = directions.shape[-2] <= 12
    return (np.matvec(pictures[..., None, :, :], directions) if few else directions @ pictures.mT) / lengths(
        pictures
    ).mT


def joined(views: Views) -> Features:
    """Concatenate the views (EASY, section 3.3), each at unit length because unlike backbones have unlike scales.

    A lone view keeps its scale, so that a head can centre it before normalising, as the paper does.
    """
    if len(views) == 1:
        return views[0]
    return np.concatenate([unit(view) for view in views], axis=-1)


def on_one_sphere(views: Views) -> Features:
    """Joined, at unit length. The cosine between two such pictures is the mean of the views' own."""
    return unit(joined(views))


def softmax(logits: Features) -> Weights:
    """Over the classes. logits: (..., classes, pictures), since NumPy is slow to reduce over a short last axis."""
    powers = np.exp(logits - logits.max(axis=-2, keepdims=True))
    return powers / powers.sum(axis=-2, keepdims=True)
