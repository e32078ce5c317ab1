"""The answer for one frame, and its one form as JSON."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .arrays import Views
from .backbones.landmarks.body import Body
from .backbones.landmarks.hand import Hand
from .shapes import Shapes

NO_CLASS, LOST = 0, -1
"""The class numbers of "none of these", and of a lost camera."""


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


def _label_and_score(prediction: "Prediction") -> str:
    return f"{prediction.label} {prediction.score:.0%}" if prediction.label else prediction.form.nothing


@dataclass(frozen=True, eq=False)
class Form:
    """What one task's answers have in common, even where nothing is seen."""

    empty: Mapping[str, Any] = field(default_factory=dict)
    """Its named values, as they are then: None for a number, `()` for a list and `{}` for a table."""
    optional: tuple[str, ...] = ()
    """Values that only some answers have."""
    nothing: str = "None of these"
    """Stands in for a missing label."""
    summary: Callable[["Prediction"], str] = _label_and_score
    graded: bool = True
    """Whether a low score is a reason not to act. It is none for a verdict, which has passed a threshold."""
    momentary: bool = False
    """Whether a label says that something has just happened. Each is then an event, and `counts` has their totals."""
    words: tuple[str, ...] = ()
    """The lists that hold words, and so are read out rather than counted."""

    @property
    def columns(self) -> tuple[str, ...]:
        return *self.empty, *self.optional

    @property
    def counts_objects(self) -> bool:
        """Whether the objects are the answer. A verdict's objects only show what led to it."""
        return "objects" in self.empty and "counts" in self.empty

    def prediction(self, *common: Any, **values: Any) -> "Prediction":
        """Takes the label, the best class, the scores and the familiarity, and then any named values."""
        return Prediction(*common, values={**self.empty, **values}, form=self)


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
    values: Mapping[str, Any] = field(default_factory=dict)
    """What its task adds, by the keys of the JSON line."""
    form: Form = field(default=Form(), repr=False, compare=False)
    bodies: tuple[Body, ...] | None = field(default=None, compare=False)
    """With the model `body`, the one that was found, or none."""

    @property
    def found(self) -> dict[str, Any]:
        """The `hands` or the `bodies` by that name, if the model looks for them."""
        return {name: each for name, each in (("hands", self.hands), ("bodies", self.bodies)) if each is not None}

    @property
    def objects(self) -> tuple[FoundObject, ...] | None:
        """The surest first. None in a project that classifies."""
        return self.values.get("objects")

    @property
    def counts(self) -> Mapping[str, int] | None:
        """How many objects of each class are in view, in a project that detects. Of movements, how many so far."""
        return self.values.get("counts")

    @property
    def crossings(self) -> Mapping[str, Mapping[str, int]] | None:
        """By class and direction, in a stream with a counting line."""
        return self.values.get("crossings")

    @property
    def zones(self) -> "Mapping[str, Prediction] | None":
        """Each zone's own answer, by its name. `counts` then has the zones by label, unless the project detects."""
        return self.values.get("zones")

    @property
    def failed(self) -> tuple[str, ...] | None:
        """The zones that do not show their expected class. None where no zone has one."""
        return self.values.get("failed")

    @property
    def anomaly(self) -> float | None:
        """In a project that inspects. Above 1, the part is faulty."""
        return self.values.get("anomaly")

    @property
    def reasons(self) -> tuple[str, ...] | None:
        """In a project that inspects: why the part is faulty."""
        return self.values.get("reasons")

    @property
    def score(self) -> float:
        """The score of `best`, or 0."""
        return max(self.scores.values(), default=0.0)

    @property
    def summary(self) -> str:
        """The answer in a few words."""
        return self.form.summary(self)

    def with_values(self, **values: Any) -> "Prediction":
        return replace(self, values={**self.values, **values})

    def as_dict(self, source: str, frame: int | None) -> dict[str, object]:
        """The keys of `fewcam predict --json`."""
        return Result(source, frame, self).as_dict()

    def json_line(self, source: str, frame: int | None) -> str:
        """The line that `fewcam predict --json` prints."""
        return Result(source, frame, self).json_line()


@dataclass(frozen=True, eq=False)
class Workings:
    """How heads came to an answer."""

    predictions: Mapping[str, Prediction]
    """By head."""
    view_weights: tuple[tuple[str, float], ...]
    """Each backbone's title, with its weight in the fusion head."""
    features: Views
    """(1, dim) for each view: the average of the crops."""
    place: tuple[float, float] | None
    """On the map of the shots, while that is shown."""
    settled: bool
    """Whether the scene has lasted long enough for every crop to be in that average."""


@dataclass(frozen=True, eq=False)
class Result:
    """What every task returns. It holds no pixels, so that results can wait in a queue."""

    source: str
    frame: int | None
    """The frame's index in its source. None for a still picture."""
    prediction: Prediction
    class_number: int = NO_CLASS
    """Of the label."""
    note: str | None = None
    """Something that the user should be told for as long as it holds."""
    shapes: Shapes = field(default_factory=Shapes)
    numbers: Mapping[str, int] = field(default_factory=dict)
    """Of the classes that are counted, by name."""
    workings: Workings | None = None
    zones: "Mapping[str, Result]" = field(default_factory=dict)
    """Each zone's own, by its name."""

    @property
    def state(self) -> object:
        """Equal until something has changed. Among several objects, which is the surest changes for no reason."""
        prediction = self.prediction
        if self.zones:
            return [(name, each.state) for name, each in self.zones.items()], prediction.failed, prediction.crossings
        if not prediction.form.counts_objects or self.class_number == LOST:
            return self.class_number, prediction.label
        return prediction.counts, prediction.crossings

    @property
    def in_view(self) -> dict[int, float]:
        """How surely each class is seen, by its number."""
        prediction = self.prediction
        if prediction.form.counts_objects:
            return {found.number: found.score for found in (prediction.objects or ())[::-1]}
        if prediction.label is None or prediction.form.momentary:
            return {}
        return {self.class_number: prediction.scores.get(prediction.label, 0.0) if prediction.form.graded else 1.0}

    def without_label(self) -> "Result":
        return replace(self, prediction=replace(self.prediction, label=None), class_number=NO_CLASS)

    def as_dict(self) -> dict[str, Any]:
        return {"source": self.source, "frame": self.frame, **_plain(self.prediction)}

    def json_line(self) -> str:
        return json.dumps(self.as_dict())


def _plain(value: Any) -> Any:
    if isinstance(value, Prediction):
        common = {"label": value.label, "best": value.best, "scores": value.scores, "familiarity": value.familiarity}
        return _plain({**common, **value.found, **value.values})
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return value.as_dict() if hasattr(value, "as_dict") else value
