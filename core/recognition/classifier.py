"""A head fitted on named classes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Views, Weights
from ..heads.fusion import FittedFusion
from ..heads.geometry import joined, unit
from ..heads.interface import Head
from .prediction import Prediction


@dataclass(frozen=True)
class Support:
    """The shots of every class that has any. views: (shots, dim) each. membership: (shots, classes)."""

    names: tuple[str, ...]
    views: Views
    membership: Weights


def familiarity(shots: Features, query: Features) -> float:
    """Cosine to the nearest shot, floored at 0. shots: (shots, dim). query: (dim). Both are of unit length."""
    return float(np.clip((shots @ query).max(), 0, 1))


class Classifier:
    """Never changes once made, so threads can share it."""

    def __init__(self, head: Head, support: Support) -> None:
        self._names = support.names
        self._transductive = head.transductive
        self._fitted = head.fit(support.views, support.membership) if support.names else None
        self._shots = unit(joined(support.views))

    @property
    def view_weights(self) -> tuple[float, ...]:
        """Fusion's weight for each view. Empty for other heads."""
        return tuple(self._fitted.view_weights.tolist()) if isinstance(self._fitted, FittedFusion) else ()

    def predict(self, recent: Views) -> Prediction:
        """Judge the last row of `recent`, (pictures, dim) for each view. Only a transductive head reads the others."""
        if self._fitted is None:
            return Prediction()
        newest = tuple(view[-1:] for view in recent)
        scores = self._fitted.scores(recent if self._transductive else newest)[-1].astype(np.float64)
        best = self._names[int(scores.argmax())]
        return Prediction(
            label=best,
            best=best,
            scores=dict(zip(self._names, (scores / scores.sum()).tolist(), strict=True)),
            familiarity=familiarity(self._shots, unit(joined(newest))[0]),
        )
