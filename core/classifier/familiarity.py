"""How much a picture looks like something taught, on a scale that the shots themselves set."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Features, Indexes, Views, Weights
from ..heads.geometry import on_one_sphere
from ..heads.listed_crops import Crops
from .metric import Scatter
from .novelty import Novelty

if TYPE_CHECKING:
    from ..onnx_graph import Value

DEFAULT_STRICTNESS = 0.5
"""Strictness is the least familiarity that gets a label."""

OF_RADIUS, OF_RIVAL = 0.85, 0.35
"""A class's limit is the sum of these shares of its radius and of its rival's distance."""

CLEAR_RATIO, OF_COPIES = 0.55, 0.125
"""No limit is under the first share of the rival's distance. The frames of one key press understate the radius, so up
to the second share is added, as far as the project's shots are near copies.
"""

LEAST_RADIUS = 0.35
"""Times the root of the rival's distance, over the number of distinct shots. One shot has no radius to measure."""

NO_RIVAL = 0.6
"""Stands in for the rival's distance in a project of one class."""

NEAR_COPY = 0.05
"""Shots that are closer than this count as less than one each."""

_FOLDS = 5

_MAX_SHOTS, _MAX_LEFT_OUT, _MAX_SCATTER = 500, 20, 192
"""Shots of one class, shots of one class, and crops of the project. They bound the time of a fit."""


def spread(present: Features, limit: int) -> Indexes:
    """The places of so many of the entries that are not 0, at even steps from the first to the last."""
    places = np.flatnonzero(present)
    return places[np.linspace(0, len(places) - 1, min(len(places), limit)).round().astype(np.intp)]


class Familiarity:
    """A picture's *distance* from a class is the cosine distance to the nearest of its shots or their mean. The class's
    *radius* is the mean distance of its own shots, when left out, and its *rival* is the other class that is nearest to
    the picture. Its limit is most of the radius plus about a third of the rival's distance. Familiarity is 1 at no
    distance, and ½ at the limit, for the class that fits best.
    """

    def __init__(self, support: Views, membership: Weights, crops: Crops | None = None, whiten: bool = True) -> None:
        """support: (..., shots, dim) for each view. membership: (shots, classes). crops: (..., shots, crops, dim)."""
        columns, shots = np.ascontiguousarray(membership.T), on_one_sphere(support)
        classes, few = ([spread(column, limit) for column in columns] for limit in (_MAX_SHOTS, _MAX_LEFT_OUT))
        scatter = Scatter(shots, columns.argmax(axis=0), crops, _MAX_SCATTER if whiten else 0)
        self._support, self._classes, self._metric = support, classes, scatter.metric(classes)
        self._prototypes = self._metric.keys(np.concatenate([_prototypes(shots, rows) for rows in classes], axis=-2))
        """Every class's, one after another, so that a frame takes one product: (..., prototypes, dim)."""
        self._sizes = np.array([len(rows) + 1 for rows in classes])
        self.distinct = np.stack([_distinct(shots[..., rows, :]) for rows in few], axis=-1)[..., None]
        """How many different pictures each class's shots are: (..., classes, 1)."""
        self.radii = _pooled(_left_out(shots, few, scatter), self.distinct)
        """(..., classes, 1)."""
        copies = 1 - self.distinct / np.array([[len(rows)] for rows in few], np.float32)
        self._least_share = CLEAR_RATIO + OF_COPIES * copies.mean(axis=-2, keepdims=True)

    def of(self, queries: Views) -> Features:
        """From 0 to 1. Returns (..., queries)."""
        distances = self.distances(queries)
        rivals = _rivals(distances)
        radii = np.maximum(self.radii, LEAST_RADIUS * np.sqrt(rivals) / self.distinct)
        limits = np.maximum(OF_RADIUS * radii + OF_RIVAL * rivals, self._least_share * rivals)
        return 1 / (1 + np.square((distances / limits).min(axis=-2)))

    def distances(self, queries: Views) -> Features:
        """Returns (..., classes, queries)."""
        cosines = self._metric.cosines(self._prototypes, on_one_sphere(queries))
        return np.maximum(1 - np.maximum.reduceat(cosines, self._sizes.cumsum() - self._sizes, axis=-2), 1e-6)

    def in_onnx(self, views: Sequence["Value"]) -> "Value":
        """The same as `of`, for one query. views: (1, dim) each. Returns a scalar."""
        graph, sizes = views[0].graph, self._sizes[:, None]
        point = graph.op("Concat", *(view.unit() for view in views), axis=1).unit()
        cosines = self._metric.cosines_in_onnx(self._prototypes, point)[0]
        table = sizes.cumsum(axis=0) - sizes + np.arange(sizes.max()) % sizes  # Small classes repeat their prototypes.
        distances = (1.0 - cosines[table].op("ReduceMax", [1])).op("Max", 1e-6)
        if len(sizes) > 1:
            nearest = distances.op("TopK", [2], outputs=2, axis=0, largest=0)
            rivals = distances.op("Greater", nearest[0]).op("Where", nearest[0], nearest[1])
        else:
            rivals = graph.op("Identity", NO_RIVAL)
        radii = (rivals.op("Sqrt") * (LEAST_RADIUS / self.distinct)).op("Max", self.radii)
        limits = (radii * OF_RADIUS + rivals * OF_RIVAL).op("Max", rivals * self._least_share)
        excess = (distances / limits).op("ReduceMin", keepdims=0)
        return (excess * excess + 1.0).op("Reciprocal")

    def novelty(self, queries: Views) -> Features:
        """What hands and bodies are judged by instead. Returns (..., classes, queries)."""
        return self._novelty.of(on_one_sphere(queries))

    @cached_property
    def _novelty(self) -> Novelty:
        shots = on_one_sphere(self._support)
        return Novelty([shots[..., rows, :] for rows in self._classes])


def _prototypes(shots: Features, rows: Indexes) -> Features:
    own = shots[..., rows, :]
    return np.concatenate([own, own.mean(axis=-2, keepdims=True)], axis=-2)


def _left_out(shots: Features, classes: Sequence[Indexes], scatter: Scatter) -> Features:
    """The mean distance of a class's shots from the rest of it, in a metric that has not seen them either.

    Each fold is a run of shots, since neighbours in a burst are near copies. Returns (..., classes, 1).
    """
    folds, means = np.full(shots.shape[-2], -1), np.zeros((*shots.shape[:-2], len(classes), 1), shots.dtype)
    for rows in classes:
        folds[rows] = np.arange(len(rows)) * _FOLDS // len(rows) if len(rows) > 1 else -1
    for fold in np.unique(folds[folds >= 0]):
        out = folds == fold
        kept = [rows[~out[rows]] for rows in classes]
        metric = scatter.metric(kept, out)
        for at, rows in enumerate(classes):
            cosines = metric.cosines(metric.keys(_prototypes(shots, kept[at])), shots[..., rows[out[rows]], :])
            means[..., at, 0] += (1 - cosines.max(axis=-2)).sum(axis=-1) / len(rows)
    return means


def _pooled(left_out: Features, distinct: Features) -> Features:
    """A few shots say little, so the project's mean radius counts as one more of them. Both are (..., classes, 1)."""
    # A picture's expected distance from the mean of n others goes as 1 + 1/n, and a left-out shot had only n − 1.
    own, weights = left_out * (1 - 1 / distinct), distinct - 1
    shared = (weights * own).sum(axis=-2, keepdims=True) / np.maximum(weights.sum(axis=-2, keepdims=True), 1e-6)
    return (weights * own + shared) / distinct * (1 + 1 / distinct)


def _distinct(shots: Features) -> Features:
    """Each shot counts as one over its number of near copies."""
    likeness = np.clip(1 - (1 - shots @ shots.mT) / NEAR_COPY, 0, 1)
    return np.maximum((1 / np.maximum(likeness.sum(axis=-1), 1)).sum(axis=-1), 1)


def _rivals(distances: Features) -> Features:
    """For each class, the least distance of any other. distances: (..., classes, points)."""
    if distances.shape[-2] == 1:
        return np.full_like(distances, NO_RIVAL)
    first, second = np.split(np.partition(distances, 1, axis=-2)[..., :2, :], 2, axis=-2)
    return np.where(distances > first, first, second)
