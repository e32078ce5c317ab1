"""The window's part of recognising movements."""

from ....core.project.contents import Contents, free_number
from ....core.results import Result
from ..boxes.painting import draw_footer
from ..parts import key_of
from .controls import Controls, Stage

ENOUGH_TAKES = 3


def _hint(contents: Contents) -> str | None:
    taught = [entry for entry in contents.classes if entry.shots]
    if few := next((entry for entry in taught if len(entry.shots) < ENOUGH_TAKES and not entry.background), None):
        key = key_of(few.number) or "Enter"
        return f"Hold {key}, and make that movement again: take {len(few.shots) + 1} of {ENOUGH_TAKES}"
    if taught[1:]:
        return None
    key = key_of(free_number([entry.number for entry in taught]))
    return f"Try it, or hold {key} for another movement" if taught else f"Hold {key} while you make a movement"


def _draw_movement(stage: Stage, result: Result) -> None:
    """A label lasts for one frame, so this goes by `best`, which lasts long enough to be read."""
    prediction, counts = result.prediction, result.prediction.counts or {}
    if prediction.best and prediction.best in counts and (prediction.familiarity or 0) >= stage.strictness:
        draw_footer(stage.painter, stage.area, [f"{prediction.best}  × {counts[prediction.best]}"], 2.6, stage.unit)
    elif prediction.best:
        draw_footer(stage.painter, stage.area, [f"None of these. Most like {prediction.best}"], 1.1, stage.unit)
    elif not any(prediction.found.values()):
        text = "No hand is in view" if prediction.hands is not None else "Nobody is in view"
        draw_footer(stage.painter, stage.area, [text], 1.1, stage.unit)


MOVES_CONTROLS = Controls(
    welcome=(
        "Hold 1 while you make a movement, such as a wave or a jump. That is one take. "
        "Record three, and do the same with 2 for another movement.\n\n"
        "If you stand away from the keyboard, choose Class > Countdown, and tap the key.\n\n"
        "You can also drop folders of short videos here."
    ),
    strictness="How like a take a movement must be. Lower it if movements are missed.",
    hint=_hint,
    draw_answer=_draw_movement,
)
