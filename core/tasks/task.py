"""The record of one task. Nothing outside a task's folder asks which task it is."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..backbones.backbone import Backbone
from ..data.annotations.annotated import AnnotatedPicture
from ..data.examples import Example, examples_of_class, examples_of_class_folders, examples_to_evaluate
from ..errors import UsageError
from ..heads.base import BaseHead
from ..pictures.folders import Skip
from ..pictures.frame import Frame
from ..pictures.region import Region
from ..project.contents import Contents, Rules
from ..project.settings import Settings
from ..results import Form
from .evaluation import Evaluating, OwnShots, Trial
from .interface import FittedTask, Learner, Planner, SupportSet

if TYPE_CHECKING:
    from .onnx import Exported, Networks

Examples = Sequence[Example | AnnotatedPicture]


def _class_folders(place: Path, skip: Skip, *, test: bool = False) -> Examples:
    return (examples_to_evaluate if test else examples_of_class_folders)(place, skip)


def empty_classes(contents: Contents) -> str | None:
    empty = [f"“{entry.name}”" for entry in contents.classes if not entry.shots]
    return f"Left out of the answers for want of shots: {', '.join(empty)}." if empty else None


@dataclass(frozen=True, eq=False)
class Task:
    """With the defaults, it is taught whole pictures in class folders, and is fitted on their crops' features."""

    name: str
    learner: Callable[[], Learner]
    form: Form = field(default_factory=Form)
    rules: Rules = field(default_factory=Rules)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Settings of a new project."""
    options: Collection[str] = ("model", "crops")
    """Which of `model`, `head`, `crops` and `line` the user may set. Without `model`, only `patches` is loaded."""
    models: Collection[str] = ()
    """The only ones that it works with, if it does not work with all."""
    hint: str = "Show something to the camera, and hold its class's button."
    """For the web page."""
    shortcomings: Callable[[Contents], str | None] = empty_classes

    patches: Backbone | None = None
    plan: Planner | None = None
    """For a task that wants other arrays of a shot than its crops' features."""
    after_teaching: Callable[[SupportSet], None] | None = None
    """May `keep` what makes the next fit quicker, since a command that only reads cannot."""

    read: Callable[..., Examples] = _class_folders
    """Takes a data set's path, a `Skip`, and `test=True` for the part to evaluate on."""
    recognises: Callable[[Path], bool] = lambda path: False
    """Whether such data gives a blank project this task."""
    label: Callable[[int | str], int | str] = lambda label: label
    """The class that a user's word stands for."""

    evaluate: Callable[[Trial, Any], Evaluating] | None = None
    """On what `read` gives."""
    evaluate_zones: Callable[[Trial, Any], Evaluating] | None = None
    """For a project with zones: on that, or on annotated pictures."""
    evaluate_own: Callable[[OwnShots], Evaluating] | None = None
    onnx: "Callable[[Any, Networks], Exported | None] | None" = None
    """Of a fitted task. It gives None where that has nothing to answer from."""
    web: "Callable[[Any, Networks], Exported | None] | None" = None
    """The same for an exported page, which runs the networks itself. They then give its features, whatever they get."""
    together: Callable[[Any, BaseHead, Iterable[Frame], Region], FittedTask] | None = None
    """Judges many stills at once."""

    def __str__(self) -> str:
        return self.name

    @property
    def has_heads(self) -> bool:
        return "head" in self.options

    @property
    def has_states(self) -> bool:
        """Whether its answers last, so that zones and a hold time apply."""
        return not self.form.momentary

    @property
    def settings(self) -> Settings:
        return Settings(task=self.name, **self.defaults)

    def model_for(self, name: str) -> str:
        if self.models and name not in self.models:
            raise UsageError(f"The task {self} needs the model {' or '.join(self.models)}, and not {name}.")
        return name if "model" in self.options else ""

    def shortcoming(self, contents: Contents) -> str | None:
        """What keeps the answers from meaning much, if anything does."""
        taught = any(entry.shots for entry in contents.classes)
        return self.shortcomings(contents) if taught else "Nothing has been taught yet, so there is no answer."

    def examples(self, label: int | str | None, inputs: Sequence[Path], skip: Skip) -> list[Example | AnnotatedPicture]:
        """Without a label, the inputs name their own classes."""
        if label is None:
            return [each for path in inputs for each in self.read(path, skip)]
        if self.rules.boxes:
            raise UsageError("A project that detects is taught with boxes. Give pictures with boxes, and no label.")
        return [*examples_of_class(self.label(label), inputs, skip)]
