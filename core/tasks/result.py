"""The answer for one picture."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Prediction:
    """With no shots taught, `scores` is empty and the rest are None."""

    label: str | None = None
    """The answer to act on."""
    best: str | None = None
    """The class with the top score."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """One for each class that has shots. They sum to 1."""
    familiarity: float | None = None
    """From 0 to 1: how much the picture looks like something taught."""

    @property
    def score(self) -> float:
        """The score of `best`, or 0."""
        return max(self.scores.values(), default=0.0)

    def as_dict(self, source: str, frame: int | None) -> dict[str, object]:
        return {
            "source": source,
            "frame": frame,
            "label": self.label,
            "best": self.best,
            "scores": dict(self.scores),
            "familiarity": self.familiarity,
        }

    def json_line(self, source: str, frame: int | None) -> str:
        return json.dumps(self.as_dict(source, frame))
