"""Each task's controls, and the kinds of project that a person can start."""

from ....core.tasks.task import Task
from .controls import Controls
from .detect import DETECT_CONTROLS
from .inspect import INSPECT_CONTROLS

_CONTROLS = {"detect": DETECT_CONTROLS, "inspect": INSPECT_CONTROLS}

KINDS = {
    "classify": ("Name Things", "Show something and press a key. fewcam says which of them it sees."),
    "hands": ("Read Hand Signs", "The same for gestures, whoever makes them and wherever they are."),
    "detect": ("Find and Count", "Draw a few boxes. fewcam finds, counts and follows such objects."),
    "inspect": ("Spot Faults", "Show only good parts. fewcam marks what is different on the next."),
}


def controls_of(task: Task) -> Controls:
    return _CONTROLS.get(task.name) or Controls()
