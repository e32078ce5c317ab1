"""The window's part of inspecting."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPen

from ....core.project.contents import Contents
from ....core.results import Result
from ....core.tasks.inspect.verdicts import FAULTY, GOOD
from ....core.tasks.inspect.views import WORDS
from ..overlay import SHADE, WHITE, draw_meter
from ..parts import CENTRE, draw_box, draw_text, sized_font
from .controls import Controls, Stage

_LOOKS = {GOOD: ("Good", QColor("#00694c")), FAULTY: ("Faulty", QColor("#b3261e"))}
_SIGNS = {GOOD: [[(0, 0.55), (0.35, 0.9), (1, 0.1)]], FAULTY: [[(0.1, 0.1), (0.9, 0.9)], [(0.9, 0.1), (0.1, 0.9)]]}
"""A tick and a cross, as lines in a unit square."""
_CORRECTIONS = {GOOD: "Press 2 if this one is faulty", FAULTY: "Press 1 if this one is good"}
MAX_REASONS = 2


def _hint(contents: Contents) -> str | None:
    return (
        None
        if any(entry.shots for entry in contents.classes if entry.number == GOOD)
        else "Show a good part, and hold 1"
    )


def _draw_verdict(stage: Stage, result: Result) -> None:
    """The word and the sign each tell it without the colour."""
    if _hint(stage.contents):
        return
    painter, area, unit = stage.painter, stage.area, stage.unit
    verdict, anomaly = result.class_number, result.prediction.anomaly
    title, colour = _LOOKS.get(verdict, ("No part", SHADE))
    reasons = [WORDS[reason].capitalize() for reason in result.prediction.values["reasons"][:MAX_REASONS]]
    height = (4.2 + 1.5 * len(reasons) + 1.5 * (anomaly is not None) + 1.3 * (verdict in _CORRECTIONS)) * unit
    box = QRectF(area.center().x() - 9 * unit, area.bottom() - height - 0.8 * unit, 18 * unit, height)
    draw_box(painter, box, colour, 0.9 * unit)
    width = sized_font(painter, 3 * unit, bold=True).horizontalAdvance(title)
    draw_text(
        painter,
        QRectF(box.x() + 3 * unit * bool(verdict), box.y(), box.width() - 3 * unit * bool(verdict), 4.2 * unit),
        title,
        WHITE,
        CENTRE,
    )
    corner = QPointF(box.center().x() - width / 2 - 1.6 * unit, box.y() + 1.1 * unit)
    painter.setPen(QPen(WHITE, 0.45 * unit, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin))
    for line in _SIGNS.get(verdict, ()):
        painter.drawPolyline(*(corner + QPointF(*point) * 2 * unit for point in line))
    row = QRectF(box.x() + unit, box.y() + 4 * unit, 16 * unit, 1.2 * unit)
    sized_font(painter, 1.1 * unit, bold=True)
    for reason in reasons:
        draw_text(painter, row.adjusted(0, -0.3 * unit, 0, 0), reason, WHITE, CENTRE)
        row.translate(0, 1.5 * unit)
    if anomaly is not None:
        draw_meter(painter, row, f"Anomaly {anomaly:.2f}", min(anomaly / 2, 1), 0.5, verdict == GOOD)
        sized_font(painter, 0.9 * unit)
        draw_text(painter, row.translated(0, 1.4 * unit), _CORRECTIONS[verdict], WHITE, CENTRE)


INSPECT_CONTROLS = Controls(
    strictness="How small a difference counts as a fault. Lower it if there are false alarms.",
    hint=_hint,
    draw_answer=_draw_verdict,
    empty_classes={FAULTY: "These are optional. Each one teaches a fault that would pass."},
)
