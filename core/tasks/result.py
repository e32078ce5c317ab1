"""The answer for one frame, and its one form as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..backbones.hands.hand import Hand

NO_CLASS = 0


@dataclass(frozen=True)
class Prediction:
    """The answer for one picture. With no shots taught, `scores` is empty and the rest are None.

    >>> from fewcam.core import Prediction
    >>> answer = Prediction("lime", "lime", {"banana": 0.1, "lime": 0.9}, familiarity=0.8)
    >>> answer.label, answer.score
    ('lime', 0.9)
    """

    label: str | None = None
    """The answer to act on. None means "none of these"."""
    best: str | None = None
    """The class with the top score, even if the picture is rejected as unknown."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """The confidence in each class that has shots. They sum to 1."""
    familiarity: float | None = None
    """From 0 to 1: how much the picture looks like something taught. Below the strictness, there is no label."""
    hands: tuple[Hand, ...] | None = field(default=None, compare=False)
    """With the model `hands`, those that were found, the larger first."""

    @property
    def score(self) -> float:
        """The score of `best`, or 0."""
        return max(self.scores.values(), default=0.0)

    def as_dict(self, source: str, frame: int | None) -> dict[str, object]:
        """The keys of `fewcam predict --json`."""
        return FrameResult(source, frame, self).as_dict()

    def json_line(self, source: str, frame: int | None) -> str:
        """The line that `fewcam predict --json` prints."""
        return FrameResult(source, frame, self).json_line()


@dataclass(frozen=True, eq=False)
class FrameResult:
    """What every task returns. It holds no pixels, so that results can wait in a queue.

    A task may return a subclass, with more for its own overlay to show.
    """

    source: str
    frame: int | None
    """The frame's index in its source. None for a still picture."""
    prediction: Prediction
    class_number: int = NO_CLASS
    """Of the label."""
    note: str | None = None
    """Something that the user should be told for as long as it holds."""

    def as_dict(self) -> dict[str, object]:
        hands = self.prediction.hands
        return {
            "source": self.source,
            "frame": self.frame,
            "label": self.prediction.label,
            "best": self.prediction.best,
            "scores": dict(self.prediction.scores),
            "familiarity": self.prediction.familiarity,
            **({} if hands is None else {"hands": [hand.as_dict() for hand in hands]}),
        }

    def json_line(self) -> str:
        return json.dumps(self.as_dict())
