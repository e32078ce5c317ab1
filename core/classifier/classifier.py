"""A head fitted on named classes."""

import copy
from dataclasses import replace
from typing import Self

import numpy as np

from ..arrays import Views, Weights
from ..heads.base import BaseHead
from ..results import Prediction
from .familiarity import DEFAULT_STRICTNESS
from .shots import Shots


class Classifier:
    """Never changes once made, so threads can share it."""

    def __init__(self, head: BaseHead, support: Shots, strictness: float = DEFAULT_STRICTNESS) -> None:
        head = head.for_streams()
        self.support, self.strictness = support, strictness
        self._transductive = head.transductive
        self.fitted = support.fitted(head) if support.names else None

    @property
    def view_weights(self) -> tuple[float, ...]:
        """Fusion's weight for each view. Empty for other heads."""
        return tuple(map(float, getattr(self.fitted, "view_weights", ())))

    def with_strictness(self, strictness: float) -> Self:
        other = copy.copy(self)
        other.strictness = strictness
        return other

    def scores(self, recent: Views) -> Weights:
        """Score the last of the recent frames. Only a transductive head reads the others.

        recent: (..., frames, dim) for each view. Returns (..., classes).
        """
        assert self.fitted is not None, "there must be shots"
        return self.fitted.scores(recent if self._transductive else newest(recent))[..., -1, :]

    def predict(self, recent: Views, familiarity: float | None = None) -> Prediction:
        """The same for a single stream, with names. `familiarity` may be given, if another head has found it."""
        if self.fitted is None:
            return Prediction()
        if familiarity is None:
            familiarity = self.support.familiarity.of(newest(recent)).item()
        return self.named(self.scores(recent), familiarity)

    def named(self, scores: Weights, familiarity: float | None) -> Prediction:
        """scores: (classes)."""
        names, scores = self.support.names, scores.astype(np.float64)
        shares = dict(zip(names, (scores / scores.sum()).tolist(), strict=True))
        return self.labelled(Prediction(None, names[int(scores.argmax())], shares, familiarity))

    def labelled(self, prediction: Prediction) -> Prediction:
        accepted = (prediction.familiarity or 0) >= self.strictness and prediction.best not in self.support.backgrounds
        return replace(prediction, label=prediction.best if accepted else None)


def newest(recent: Views) -> Views:
    return tuple(view[..., -1:, :] for view in recent)
