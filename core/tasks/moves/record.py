"""Recognising movements."""

from ...backbones.landmarks.kinds import KINDS
from ...pictures.region import Region
from ...project.contents import Contents, Rules
from ..task import Task
from .evaluation import on_own_takes, on_videos
from .learner import MovesLearner, plan
from .stream import FORM


def _shortcomings(contents: Contents) -> str | None:
    few = [f"“{entry.name}”" for entry in contents.classes if len(entry.shots) < 3 and not entry.background]
    return (
        f"A movement is known best from three takes or more, and these have fewer: {', '.join(few)}." if few else None
    )


MOVES = Task(
    "moves",
    MovesLearner,
    FORM,
    Rules(clips=True),
    defaults={"model": "body", "crops": 1, "region": Region(sides=(1, 1))},
    options=("model",),
    models=tuple(KINDS),
    hint="Press a class's button, and make its movement after the countdown. Record three takes of each.",
    shortcomings=_shortcomings,
    plan=plan,
    evaluate=on_videos,
    evaluate_own=on_own_takes,
)
