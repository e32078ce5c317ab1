"""The window's part of finding and counting objects."""

from ....core.project.contents import Contents
from ....core.results import Result
from ..boxes.painting import draw_footer
from .controls import Controls, Stage

ARROWS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}


def _hint(contents: Contents) -> str | None:
    taught = any(entry.shots for entry in contents.classes)
    return None if taught else "Press Space to freeze the picture, and drag a box around an object"


def _draw_counts(stage: Stage, result: Result) -> None:
    """The arrows are those of the screen."""
    prediction, arrows = result.prediction, ARROWS | ({"left": "→", "right": "←"} if stage.mirrored else {})
    crossed = [
        "  ".join([name, *(f"{arrows[way]} {count}" for way, count in ways.items())])
        for name, ways in (prediction.crossings or {}).items()
    ]
    if prediction.counts:
        lines = [prediction.summary, *(["Crossed the line: " + "   ·   ".join(crossed)] if crossed else [])]
        draw_footer(stage.painter, stage.area, lines, 1.5, stage.unit)


DETECT_CONTROLS = Controls(
    welcome=(
        "Press Space to freeze the picture. Drag a box around an object, and press 1. "
        "fewcam then proposes the others, and Enter accepts them.\n\n"
        "Press 2 for another kind of object. About five boxes of each are enough.\n\n"
        "You can also drop pictures with boxes from a labelling tool here."
    ),
    strictness="The least score that an object needs. Lower it if objects are missed.",
    hint=_hint,
    draw_answer=_draw_counts,
)
