"""The subspaces in which MDFM classifies (section V-B). Each is fitted on unit features, and maps any others."""

from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..arrays import Features
from .geometry import unit

if TYPE_CHECKING:
    from ..onnx_graph import Value


class Subspace(Protocol):
    @property
    def points(self) -> Features:
        """Where the pictures that it was fitted on lie: (..., pictures, dimensions)."""
        ...

    def place(self, features: Features) -> Features:
        """Where other pictures lie."""
        ...

    def in_onnx(self, view: "Value") -> "Value": ...


class Whole:
    """No subspace: the features as they are."""

    def __init__(self, features: Features, dimensions: int) -> None:
        self.points = features

    def place(self, features: Features) -> Features:
        return features

    def in_onnx(self, view: "Value") -> "Value":
        return view


class PrincipalComponents:
    def __init__(self, features: Features, dimensions: int) -> None:
        rows = unit(features)
        self.mean = rows.mean(axis=-2, keepdims=True)
        centred = rows - self.mean
        variances, vectors = _leading(centred @ centred.mT, dimensions)
        # Copies of one picture span fewer directions than were asked for, and the rest would be rounding noise.
        self.axes = centred.mT @ (vectors * ((variances > 1e-6) / np.sqrt(np.maximum(variances, 1e-6)))[..., None, :])
        self.points = centred @ self.axes

    def place(self, features: Features) -> Features:
        return (unit(features) - self.mean) @ self.axes

    def in_onnx(self, view: "Value") -> "Value":
        return (view.unit() - self.mean) @ self.axes


class LaplacianEigenmap:
    """On the graph that links each picture to its nearest tenth of them, itself included, as scikit-learn's does."""

    def __init__(self, features: Features, dimensions: int) -> None:
        self.rows, self.neighbours = unit(features), max(features.shape[-2] // 10, 1)
        links = self._nearest(self.rows) * (1 - np.eye(features.shape[-2], dtype=features.dtype))
        links = (links + links.mT) / 2
        degrees = links.sum(axis=-1, keepdims=True)
        roots = np.sqrt(np.where(degrees > 0, degrees, 1))
        # The constant solution says nothing. Pushing it to the bottom also works where the graph is in pieces.
        constant = unit(roots.mT)
        _, vectors = _leading(links / roots / roots.mT - 3 * constant.mT @ constant, dimensions)
        self.points = vectors / roots

    def place(self, features: Features) -> Features:
        """An eigenmap has no formula for a new picture, so that takes the mean place of its neighbours."""
        neighbours = self._nearest(unit(features))
        return neighbours @ self.points / neighbours.sum(axis=-1, keepdims=True)

    def in_onnx(self, view: "Value") -> "Value":
        cosines = view.unit() @ self.rows.T
        least = cosines.op("TopK", [self.neighbours], outputs=2).op("ReduceMin")
        return cosines.op("GreaterOrEqual", least).floats() @ self.points

    def _nearest(self, rows: Features) -> Features:
        cosines, count = rows @ self.rows.mT, self.neighbours
        return (cosines >= np.partition(cosines, -count, axis=-1)[..., -count, None]).astype(rows.dtype)


def _leading(matrix: Features, wanted: int) -> tuple[Features, Features]:
    """The largest eigenvalues, with their vectors as columns. n pictures have n − 1 directions between them."""
    count = max(min(wanted, matrix.shape[-1] - 1), 1)
    values, vectors = np.linalg.eigh(matrix)
    return values[..., -count:], vectors[..., -count:]


SUBSPACES = {"none": Whole, "pca": PrincipalComponents, "laplacian": LaplacianEigenmap}
