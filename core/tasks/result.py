"""The answer for one frame, and its one form as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..backbones.hands.hand import Hand

NO_CLASS = 0


@dataclass(frozen=True)
class FoundObject:
    """An object that was detected, or a faulty place on an inspected part.

    >>> from fewcam.core import FoundObject
    >>> left, top, width, height = FoundObject("fig", 0.88, (120, 44, 80, 96)).box
    """

    label: str
    score: float
    box: tuple[int, int, int, int]
    """Left, top, width and height, in the upright picture's own pixels."""
    track: int | None = None
    """In a stream, a number that the object keeps while it is in view."""
    number: int = field(default=NO_CLASS, repr=False, compare=False)
    """Of its class."""

    @property
    def caption(self) -> str:
        return f"{self.label}{f' #{self.track}' if self.track else ''} {self.score:.0%}"

    def as_dict(self) -> dict[str, object]:
        return {"label": self.label, "score": self.score, "box": list(self.box), "track": self.track}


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
    objects: tuple[FoundObject, ...] | None = None
    """The surest first. None in a project that classifies."""
    counts: Mapping[str, int] | None = None
    """How many objects of each class are in view, in a project that detects."""
    crossings: Mapping[str, Mapping[str, int]] | None = None
    """By class and direction, in a stream with a counting line."""
    anomaly: float | None = None
    """In a project that inspects. Above 1, the part is faulty."""
    task: str = field(default="classify", repr=False, compare=False)

    @property
    def score(self) -> float:
        """The score of `best`, or 0."""
        return max(self.scores.values(), default=0.0)

    @property
    def summary(self) -> str:
        """The answer in a few words."""
        if self.counts is not None:
            return ", ".join(f"{count} × {name}" for name, count in self.counts.items() if count) or "No objects"
        if self.task == "inspect":
            return f"{self.label.title()}, anomaly {self.anomaly:.2f}" if self.label else "No part"
        return f"{self.label} {self.score:.0%}" if self.label else "None of these"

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
        said = self.prediction
        added = {
            "hands": said.hands and [hand.as_dict() for hand in said.hands],
            "objects": said.objects and [found.as_dict() for found in said.objects],
            "counts": said.counts,
            "crossings": said.crossings,
        }
        return {
            "source": self.source,
            "frame": self.frame,
            "label": self.prediction.label,
            "best": self.prediction.best,
            "scores": dict(self.prediction.scores),
            "familiarity": self.prediction.familiarity,
            **({"anomaly": said.anomaly} if said.task == "inspect" else {}),
            **{key: [] if value == () else value for key, value in added.items() if value is not None},
        }

    def json_line(self) -> str:
        return json.dumps(self.as_dict())
