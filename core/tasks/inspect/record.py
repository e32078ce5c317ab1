"""Telling faulty parts from good ones."""

from typing import TYPE_CHECKING

from ...backbones.catalogue import patch_backbone
from ...pictures.region import Region
from ...project.contents import Contents, Rules
from ..task import Task
from .evaluation import on_own_parts, on_parts
from .findings import FORM
from .folders import examples_of_parts
from .inspector import Inspector
from .learner import InspectLearner
from .shots import plan, shots_in
from .verdicts import GOOD, VERDICTS, verdict_for

if TYPE_CHECKING:
    from ..onnx import Exported, Networks


def _shortcomings(contents: Contents) -> str | None:
    return None if shots_in(contents, GOOD) else "No good part has been taught yet, so there is no answer."


def _in_onnx(fitted: Inspector, networks: "Networks") -> "Exported | None":
    from .onnx.inspector import exported  # ONNX is slow to import.

    return exported(fitted, networks)


INSPECT = Task(
    "inspect",
    InspectLearner,
    FORM,
    Rules(backgrounds=False, fixed_classes=VERDICTS),
    defaults={"model": "", "crops": 1, "region": Region(sides=(1, 1))},
    options=(),
    hint="Show a good part, and hold the first button. Do so for three or more.",
    shortcomings=_shortcomings,
    patches=patch_backbone(12),  # The last two blocks know more of what is wrong with a part.
    plan=plan,
    read=examples_of_parts,
    label=verdict_for,
    evaluate=on_parts,
    evaluate_own=on_own_parts,
    onnx=_in_onnx,
)
