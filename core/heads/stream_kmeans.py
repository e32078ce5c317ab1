"""Soft K-means for a camera, whose frames may all show one class.

The paper's form centres on the queries, which erases a class that fills them, and then lets the other centres drift
into it. This one uses what a stream has and a batch lacks: neighbouring frames mostly show the same thing.

Everything is done on inner products, with the class means first and then the frames. Distances are in units of the
mean squared distance between class means, so that the constants hold for like and unlike objects.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Views, Weights
from .concatenating import EasyHead
from .geometry import on_one_sphere, softmax
from .ncm import class_means

WHITENING = 0.4
"""The penalty on whitening. A smaller one takes more of the frames' differences away."""

MAX_PULL = 3.0
"""All the frames together pull a centre no harder than so many shots."""

LOOSE, FIRM = 3.0, 60.0
"""β for the first guess, and for the step. With a loose step, every centre creeps to a class that fills the frames."""

SHOWN = 9.0
"""β for the scores. It never changes which class wins."""


@dataclass(frozen=True)
class FittedStreamKMeans:
    means: Features
    shots: Features
    """Of each class."""

    def scores(self, queries: Views) -> Weights:
        """The queries must be in the order of their arrival."""
        classes = len(self.shots)
        points = np.concatenate([self.means, on_one_sphere(queries)], axis=-2)
        gram = _whitened(points @ points.mT, classes)
        pull = softmax(FIRM * _nearness_to_means(gram, classes))
        pull *= MAX_PULL / np.maximum(pull.sum(axis=-1, keepdims=True), MAX_PULL)
        mix = np.concatenate([np.broadcast_to(np.diag(self.shots), (*pull.shape[:-1], classes)), pull], axis=-1)
        mix /= mix.sum(axis=-1, keepdims=True)
        centres = mix @ gram  # One step of EASY's eq. 5.
        return softmax(SHOWN * _nearness(centres, np.vecdot(centres, mix), gram)).mT


@dataclass(frozen=True)
class StreamKMeans(EasyHead):
    name = "soft-kmeans"
    transductive = True

    def fit(self, support: Views, membership: Weights) -> FittedStreamKMeans:
        return FittedStreamKMeans(class_means(on_one_sphere(support), membership), membership.sum(axis=0))


def _whitened(gram: Features, classes: int) -> Features:
    """Shrink the directions in which neighbouring frames differ, as far as the two seem to show one class."""
    guess = softmax(LOOSE * _nearness_to_means(gram, classes))
    alike = np.sqrt((guess[..., 1:] * guess[..., :-1]).sum(axis=-2, keepdims=True))
    to_steps = np.diff(gram[..., classes:], axis=-1) * alike
    among = np.diff(to_steps[..., classes:, :], axis=-2) * alike.mT
    penalty = WHITENING * _spread(gram, classes) * np.eye(among.shape[-1], dtype=gram.dtype)
    return gram - to_steps @ np.linalg.solve(among + penalty, to_steps.mT)


def _nearness(centres: Features, squares: Features, gram: Features) -> Features:
    """Minus each frame's squared distance to each centre, but for a term that is the same for every centre.

    centres: (..., classes, points), their inner products. squares: (..., classes), their squared lengths.
    """
    classes = squares.shape[-1]
    return (2 * centres[..., classes:] - squares[..., None]) / _spread(gram, classes)


def _nearness_to_means(gram: Features, classes: int) -> Features:
    return _nearness(gram[..., :classes, :], _diagonal(gram, classes), gram)


def _diagonal(gram: Features, classes: int) -> Features:
    return np.linalg.diagonal(gram)[..., :classes]


def _spread(gram: Features, classes: int) -> Features:
    """The mean squared distance between two class means: (..., 1, 1). Never so small that rounding takes over."""
    scatter = _diagonal(gram, classes).sum(axis=-1) - gram[..., :classes, :classes].sum(axis=(-2, -1)) / classes
    return np.maximum(2 * scatter / max(classes - 1, 1), 1e-3)[..., None, None]
