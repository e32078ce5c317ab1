"""Finding, counting and following objects."""

from typing import TYPE_CHECKING

from ...backbones.catalogue import patch_backbone
from ...data.annotations.data_set import annotated_pictures, implies_detection
from ...pictures.region import Region
from ...project.contents import Rules
from ..task import Task
from .detector import FORM, Detector
from .evaluation import on_annotated, on_own_scenes
from .learner import DetectLearner, after_teaching
from .plan import plan

if TYPE_CHECKING:
    from ..onnx import Exported, Networks


def _in_onnx(fitted: Detector, networks: "Networks") -> "Exported | None":
    from .onnx import exported  # ONNX is slow to import.

    return exported(fitted, networks)


DETECT = Task(
    "detect",
    DetectLearner,
    FORM,
    Rules(boxes=True, backgrounds=False),
    defaults={"model": "fast", "crops": 1, "region": Region(sides=(1, 1))},
    options=("model", "line"),
    hint="Freeze the picture, drag a box around an object, and press its class's button.",
    patches=patch_backbone(10),  # The last two blocks know less of where an object's edges are.
    plan=plan,
    after_teaching=after_teaching,
    read=annotated_pictures,
    recognises=implies_detection,
    evaluate=on_annotated,
    evaluate_own=on_own_scenes,
    onnx=_in_onnx,
)
