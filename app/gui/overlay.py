"""What is written over the picture. Everything is sized by `unit`, which grows with the preview."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath, QPen

from ...core.project.contents import Contents, free_number
from ...core.tasks.result import Prediction
from .parts import CENTRE, RIGHT, draw_badge, draw_box, draw_text, key_of, sized_font

WHITE = QColor("white")
UNKNOWN = "None of these"
_PALE = QColor("#c9d0da")
_SHADE = QColor(13, 15, 19, 232)
_PLATE = 3.6
"""The height of the answer's box."""


def hint_for(contents: Contents) -> str | None:
    """What a newcomer should do next."""
    taught = [entry.number for entry in contents.classes if entry.shots]
    if len(taught) > 1:
        return None
    key = key_of(free_number(taught))
    return f"Now show something else, and press {key}" if taught else f"Hold something up, and press {key}"


def draw_region(painter: QPainter, picture: QRectF, box: QRectF, colour: QColor, unit: float) -> None:
    """Dim what is not looked at, and bracket the corners of what is."""
    for outside in (
        QRectF(picture.topLeft(), QPointF(picture.right(), box.top())),
        QRectF(QPointF(picture.left(), box.bottom()), picture.bottomRight()),
        QRectF(QPointF(picture.left(), box.top()), box.bottomLeft()),
        QRectF(box.topRight(), QPointF(picture.right(), box.bottom())),
    ):
        painter.fillRect(outside, QColor(0, 0, 0, 105))
    arm = min(1.6 * unit, box.width() / 4, box.height() / 4)
    brackets = QPainterPath()
    for x, across in ((box.left(), arm), (box.right(), -arm)):
        for y, down in ((box.top(), arm), (box.bottom(), -arm)):
            brackets.moveTo(x + across, y)
            brackets.lineTo(x, y)
            brackets.lineTo(x, y + down)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pen = QPen(colour, 0.28 * unit, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin)
    painter.strokePath(brackets, pen)


def draw_answer(painter: QPainter, area: QRectF, number: int, name: str, score: float, unit: float) -> None:
    """At the foot of the area."""
    height, gap = _PLATE * unit, 0.7 * unit
    score_width = sized_font(painter, 1.5 * unit).horizontalAdvance("100%")
    fixed = height + 2.8 * gap + score_width
    name_width = sized_font(painter, 2 * unit, bold=True).horizontalAdvance(name)
    box = _draw_plate(painter, area, fixed + name_width, unit)
    draw_text(painter, box.adjusted(height, 0, height - fixed, 0), name, WHITE)
    sized_font(painter, 1.5 * unit)
    draw_text(painter, box.adjusted(0, 0, -1.3 * gap, 0), f"{score:.0%}", _PALE, RIGHT)
    draw_badge(painter, QRectF(box.x() + gap, box.y() + gap, height - 2 * gap, height - 2 * gap), number)


def draw_unknown(painter: QPainter, area: QRectF, unit: float) -> None:
    """Where the answer would be."""
    width = sized_font(painter, 2 * unit).horizontalAdvance(UNKNOWN) + 2.4 * unit
    draw_text(painter, _draw_plate(painter, area, width, unit), UNKNOWN, _PALE, CENTRE)


def _draw_plate(painter: QPainter, area: QRectF, wanted_width: float, unit: float) -> QRectF:
    width, height = min(wanted_width, area.width() - 2 * unit), _PLATE * unit
    box = QRectF(area.center().x() - width / 2, area.bottom() - height - 0.8 * unit, width, height)
    draw_box(painter, box, _SHADE, 0.9 * unit)
    return box


def in_words(prediction: Prediction) -> str:
    """For a screen reader, or a tile."""
    return prediction.label or (UNKNOWN if prediction.best else "No answer yet")


def draw_caption(painter: QPainter, area: QRectF, text: str, unit: float) -> None:
    """At the head of the area."""
    width = min(sized_font(painter, 1.15 * unit).horizontalAdvance(text) + 2 * unit, area.width() - unit)
    box = QRectF(area.center().x() - width / 2, area.top() + 0.8 * unit, width, 2.4 * unit)
    draw_box(painter, box, _SHADE, 1.2 * unit)
    draw_text(painter, box.adjusted(0.8 * unit, 0, -0.8 * unit, 0), text, WHITE, CENTRE)


def draw_countdown(painter: QPainter, centre: QPointF, seconds: int, unit: float) -> None:
    box = QRectF(centre.x() - 3.5 * unit, centre.y() - 3.5 * unit, 7 * unit, 7 * unit)
    draw_box(painter, box, QColor(13, 15, 19, 150), 3.5 * unit)
    sized_font(painter, 4 * unit, bold=True)
    draw_text(painter, box, str(seconds), WHITE, CENTRE)


def draw_message(painter: QPainter, area: QRectF, text: str, unit: float) -> None:
    """In place of a picture."""
    sized_font(painter, 1.15 * unit)
    painter.setPen(WHITE)
    margin = area.width() / 8
    painter.drawText(area.adjusted(margin, 0, -margin, 0), CENTRE | Qt.TextFlag.TextWordWrap, text)
