"""Each task's controls."""

from ....core.tasks.task import Task
from .controls import Controls
from .detect import DETECT_CONTROLS
from .inspect import INSPECT_CONTROLS
from .moves import MOVES_CONTROLS

_CONTROLS = {"detect": DETECT_CONTROLS, "inspect": INSPECT_CONTROLS, "moves": MOVES_CONTROLS}


def controls_of(task: Task) -> Controls:
    return _CONTROLS.get(task.name) or Controls()
