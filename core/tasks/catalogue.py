"""The tasks, by name."""

from collections.abc import Callable

from ..backbones.backbone import Backbone
from ..backbones.catalogue import patch_backbone
from ..project.contents import CLASSIFY, DETECT, INSPECT
from .classify.task import ClassifyTask
from .detect.task import DetectTask
from .inspect.task import InspectTask
from .interface import Task

TASKS: dict[str, Callable[[], Task]] = {CLASSIFY: ClassifyTask, DETECT: DetectTask, INSPECT: InspectTask}

PATCH_BACKBONES: dict[str, Backbone] = {DETECT: patch_backbone(10), INSPECT: patch_backbone(12)}
"""The last two blocks know less of where an object's edges are, and more of what is wrong with it."""
