"""How zones look."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from ....core.pictures.zone import Points
from ..overlay import SHADE, WHITE
from ..parts import CENTRE, draw_box, draw_text, sized_font
from ..theme import ink_on


def on_screen(points: Points, to_screen: QTransform) -> QPolygonF:
    return to_screen.map(QPolygonF([QPointF(*point) for point in points]))


def draw_zone(painter: QPainter, polygon: QPolygonF, colour: QColor, unit: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for ink, width in ((SHADE, 0.2), (colour, 0.12)):
        painter.setPen(QPen(ink, width * unit, join=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolygon(polygon)


def draw_caption(painter: QPainter, polygon: QPolygonF, caption: str, colour: QColor, unit: float) -> None:
    """Zones may lie side by side in dozens, so the caption stays inside and shrinks with the zone."""
    box = polygon.boundingRect()
    size = min(max(box.width() / 9, 0.45 * unit), 0.9 * unit)
    width = min(sized_font(painter, size).horizontalAdvance(caption) + size, max(box.width(), 6 * unit))
    tag = QRectF(box.center().x() - width / 2, box.top(), width, 1.4 * size)
    draw_box(painter, tag, colour, 0.15 * unit)
    draw_text(painter, tag, caption, ink_on(colour), CENTRE)


def draw_selected(painter: QPainter, polygon: QPolygonF, unit: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(255, 255, 255, 45))
    painter.drawPolygon(polygon)
    for corner in (polygon.at(at) for at in range(polygon.size())):
        for ink, side in ((SHADE, 0.6 * unit), (WHITE, 0.4 * unit)):
            draw_box(painter, QRectF(corner.x() - side / 2, corner.y() - side / 2, side, side), ink, 1)
