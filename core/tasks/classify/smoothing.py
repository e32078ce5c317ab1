"""Keeping a label from flickering."""

from ...classifier.classifier import Classifier
from ...results import Prediction

CLEAR_LEAD = 0.3
"""In score, of a new class over the one shown."""

CLEAR_MARGIN = 0.1
"""By which familiarity must pass the strictness, either way."""

PATIENCE = 30
"""A label with no clear case takes over when it has been the answer so many times in a row."""


class LabelSmoother:
    """While a new label is in doubt, the last prediction is repeated whole, so its scores and label still agree."""

    def __init__(self) -> None:
        self._shown = Prediction()
        self._classifier: Classifier | None = None
        self._candidate: str | None = None
        self._streak = 0

    def answer(self, new: Prediction, classifier: Classifier, *, reset: bool) -> Prediction:
        """An answer is taken as it comes if it is `reset`, or if the classifier has changed."""
        self._streak = self._streak + 1 if new.label == self._candidate else 1
        self._candidate = new.label
        if (
            reset
            or classifier is not self._classifier
            or new.label == self._shown.label
            or self._streak >= (2 if self._clear(new, classifier.strictness) else PATIENCE)
        ):
            self._shown, self._classifier = new, classifier
        return self._shown

    def _clear(self, new: Prediction, strictness: float) -> bool:
        old = self._shown
        assert old.best is not None and old.familiarity is not None and new.familiarity is not None
        if (old.familiarity >= strictness) != (new.familiarity >= strictness):
            return abs(new.familiarity - strictness) > CLEAR_MARGIN
        return new.score - new.scores[old.best] > CLEAR_LEAD
