"""One task's part of the window. The defaults suit any task whose answer is a label."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from ....core.project.contents import Contents, free_number
from ....core.results import Result
from .. import overlay
from ..parts import key_of

_WELCOME = (
    "Hold something up to the camera and press 1. Hold up something else and press 2. "
    "From then on, fewcam names what it sees.\n\n"
    "Hold a key down and turn the thing about, and it is known from more sides.\n\n"
    "You can also drop folders of pictures here."
)


@dataclass(frozen=True)
class Stage:
    """Where an answer is drawn, at the foot of the area."""

    painter: QPainter
    area: QRectF
    unit: float
    contents: Contents
    strictness: float
    mirrored: bool


def _hint(contents: Contents) -> str | None:
    taught = [entry.number for entry in contents.classes if entry.shots]
    if len(taught) > 1:
        return None
    key = key_of(free_number(taught))
    return f"Now show something else, and press {key}" if taught else f"Hold something up, and press {key}"


def _draw_label(stage: Stage, result: Result) -> None:
    prediction = result.prediction
    if prediction.best:
        advice = overlay.advice_for(prediction, stage.contents)
        overlay.draw_answer(
            stage.painter, stage.area, prediction, result.class_number, advice, stage.strictness, stage.unit
        )


@dataclass(frozen=True)
class Controls:
    welcome: str = _WELCOME
    """Stands in the list of classes until there is one."""
    strictness: str = "How readily the answer is “None of these”. At the far left it never is."
    hint: Callable[[Contents], str | None] = _hint
    """What a newcomer should do next."""
    draw_answer: Callable[[Stage, Result], None] = _draw_label
    empty_classes: Mapping[int, str] = field(default_factory=dict)
    """By number, what a class with no shots says in place of the usual."""
