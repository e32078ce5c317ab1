"""Naming the whole picture."""

from typing import TYPE_CHECKING

from ...project.contents import Contents
from ..task import Task, empty_classes
from .evaluation import on_own_shots, on_pictures
from .learner import ClassifyLearner, FittedClassifyTask
from .together import judge_together
from .zone_evaluation import on_zones

if TYPE_CHECKING:
    from ..onnx import Exported, Networks


def _shortcomings(contents: Contents) -> str | None:
    first, *others = (entry.name for entry in contents.classes if entry.shots)
    if others:
        return empty_classes(contents)
    return f"Only “{first}” has shots, so the only other answer is “none of these”. Teach a second class."


def _in_onnx(fitted: FittedClassifyTask, networks: "Networks") -> "Exported | None":
    from .onnx import exported  # ONNX is slow to import.

    return exported(fitted, networks)


def _for_web(fitted: FittedClassifyTask, networks: "Networks") -> "Exported | None":
    from .web import for_web

    return for_web(fitted, networks)


CLASSIFY = Task(
    "classify",
    ClassifyLearner,
    options=("model", "head", "crops"),
    shortcomings=_shortcomings,
    evaluate=on_pictures,
    evaluate_zones=on_zones,
    evaluate_own=on_own_shots,
    onnx=_in_onnx,
    web=_for_web,
    together=judge_together,
)
