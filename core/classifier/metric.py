"""Cosines after whitening by the scatter within classes: what varies in one class counts for less in all of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Features, Indexes
from ..heads.geometry import on_one_sphere
from ..heads.listed_crops import Crops

if TYPE_CHECKING:
    from ..onnx_graph import Value

_RIDGE = 0.1


class Metric:
    """The inner product is a·b − (Ba)·(Bb), by the Woodbury identity, so no matrix of dim × dim is needed."""

    def __init__(self, deviations: Features) -> None:
        """deviations: (..., rows, dim), each from the mean of its class. With no rows, it is the plain cosine."""
        gram = deviations @ deviations.mT + _RIDGE * np.eye(deviations.shape[-2], dtype=deviations.dtype)
        self._basis = np.linalg.inv(np.linalg.cholesky(gram)) @ deviations

    def keys(self, points: Features) -> Features:
        """What `cosines` takes of the points that others are compared with. (..., points, dim) in and out."""
        along = points @ self._basis.mT
        return (points - along @ self._basis) / _whitened_lengths(points, along)[..., None]

    def cosines(self, keys: Features, points: Features) -> Features:
        """Returns (..., keys, points)."""
        return keys @ points.mT / _whitened_lengths(points, points @ self._basis.mT)[..., None, :]

    def cosines_in_onnx(self, keys: Features, point: "Value") -> "Value":
        """point: (1, dim), at unit length. Returns (1, keys)."""
        return point @ keys.T / (1.0 - (point @ self._basis.T).op("ReduceSumSquare")).op("Max", 1e-6).op("Sqrt")


def _whitened_lengths(points: Features, along: Features) -> Features:
    return np.sqrt(np.maximum(np.vecdot(points, points) - np.vecdot(along, along), 1e-6))


class Scatter:
    """A sample of the shots' crops, on which the metric is fitted with any of the shots left out."""

    def __init__(self, shots: Features, labels: Indexes, crops: Crops | None, limit: int) -> None:
        """shots: (..., shots, dim), at unit length. The sample has `limit` crops at most, at even steps."""
        each = np.shape(crops[0].take(np.arange(1), axis=-3))[-2] if crops else 1
        count = len(labels) * each
        self._rows, crop = np.divmod(np.linspace(0, count - 1, min(count, limit)).round().astype(np.intp), each)
        self._shots, self._labels, self._points = shots, labels[self._rows], shots[..., self._rows, :]
        if crops and limit:
            taken, shot = np.unique(self._rows, return_inverse=True)
            cropped = on_one_sphere(tuple(np.asarray(view.take(taken, axis=-3)) for view in crops))
            self._points += cropped[..., shot, crop, :] - cropped.mean(axis=-2)[..., shot, :]

    def metric(self, classes: Sequence[Indexes], left_out: np.ndarray | None = None) -> Metric:
        """`classes` has the rows that give each class its mean, and `left_out` is a mask of the shots."""
        kept = slice(None) if left_out is None else ~left_out[self._rows]
        means = np.stack([self._shots[..., rows, :].mean(axis=-2) for rows in classes], axis=-2)
        return Metric(self._points[..., kept, :] - means[..., self._labels[kept], :])
