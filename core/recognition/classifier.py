"""A head fitted on named classes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Views, Weights
from ..heads.concatenating import for_like_views
from ..heads.fusion import FittedFusion
from ..heads.interface import Head
from .familiarity import Familiarity
from .prediction import Prediction


@dataclass(frozen=True)
class Support:
    """The shots of every class that has any. views: (..., shots, dim) each. membership: (shots, classes)."""

    names: tuple[str, ...]
    views: Views
    membership: Weights
    alike: bool = False
    """Whether the views have one scale."""


class Classifier:
    """Never changes once made, so threads can share it."""

    def __init__(self, head: Head, support: Support) -> None:
        head = for_like_views(head) if support.alike else head
        self._names = support.names
        self._transductive = head.transductive
        self._fitted = head.fit(support.views, support.membership) if support.names else None
        self._familiarity = Familiarity(support.views, support.membership)

    @property
    def view_weights(self) -> tuple[float, ...]:
        """Fusion's weight for each view. Empty for other heads."""
        return tuple(self._fitted.view_weights.tolist()) if isinstance(self._fitted, FittedFusion) else ()

    def scores(self, recent: Views) -> Weights:
        """Judge the last of the recent frames. Only a transductive head reads the others.

        recent: (..., frames, dim) for each view. Returns (..., classes).
        """
        assert self._fitted is not None, "there must be shots"
        return self._fitted.scores(recent if self._transductive else _newest(recent))[..., -1, :]

    def predict(self, recent: Views) -> Prediction:
        """The same for a single stream, with names."""
        if self._fitted is None:
            return Prediction()
        scores = self.scores(recent).astype(np.float64)
        best = self._names[int(scores.argmax())]
        return Prediction(
            label=best,
            best=best,
            scores=dict(zip(self._names, (scores / scores.sum()).tolist(), strict=True)),
            familiarity=self._familiarity.of(_newest(recent)).item(),
        )


def _newest(recent: Views) -> Views:
    return tuple(view[..., -1:, :] for view in recent)
