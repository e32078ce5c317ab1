"""How boxes and the counting line look."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QTransform

from ....core.boxes import Corners
from ..overlay import SHADE, WHITE
from ..parts import CENTRE, draw_box, draw_text, sized_font
from ..theme import ink_on


def on_screen(corners: Corners | np.ndarray, to_screen: QTransform) -> QRectF:
    left, top, right, bottom = map(float, corners)
    return to_screen.mapRect(QRectF(left, top, right - left, bottom - top))


def draw_object(
    painter: QPainter, box: QRectF, text: str, colour: QColor, unit: float, *, dashed: bool = False
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (
        QPen(SHADE, 0.22 * unit),
        QPen(colour, 0.14 * unit, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine),
    ):
        painter.setPen(pen)
        painter.drawRect(box)
    width = min(sized_font(painter, 0.7 * unit).horizontalAdvance(text) + 0.5 * unit, max(box.width(), 8 * unit))
    tag = QRectF(box.x(), max(box.y() - unit, 0), width, unit)
    if text:
        draw_box(painter, tag, SHADE if dashed else colour, 0.15 * unit)
        draw_text(painter, tag, text, WHITE if dashed else ink_on(colour), CENTRE)


def draw_handles(painter: QPainter, box: QRectF, unit: float) -> None:
    for corner in (box.topLeft(), box.topRight(), box.bottomLeft(), box.bottomRight()):
        for ink, side in ((SHADE, 0.6 * unit), (WHITE, 0.4 * unit)):
            draw_box(painter, QRectF(corner.x() - side / 2, corner.y() - side / 2, side, side), ink, 1)


def draw_hatching(painter: QPainter, cells: np.ndarray, to_screen: QTransform) -> None:
    path, (rows, columns) = QPainterPath(), cells.shape
    for row, column in np.argwhere(cells).tolist():
        path.addRect(column / columns, row / rows, 1 / columns, 1 / rows)
    for brush in (QBrush(QColor(0, 0, 0, 50)), QBrush(QColor(255, 255, 255, 150), Qt.BrushStyle.BDiagPattern)):
        painter.fillPath(to_screen.map(path), brush)


def draw_line(painter: QPainter, line: Corners, to_screen: QTransform, unit: float) -> None:
    for ink, width in ((SHADE, 0.4), (WHITE, 0.18)):
        painter.setPen(QPen(ink, width * unit, cap=Qt.PenCapStyle.RoundCap))
        painter.drawLine(to_screen.map(QLineF(QPointF(*line[:2]), QPointF(*line[2:]))))


def draw_footer(painter: QPainter, area: QRectF, lines: Sequence[str], first_size: float, unit: float) -> None:
    sizes = [first_size * unit, *[0.9 * unit] * (len(lines) - 1)]
    widest = max(sized_font(painter, size).horizontalAdvance(text) for size, text in zip(sizes, lines, strict=True))
    width, height = min(widest + 2 * unit, area.width() - unit), 1.4 * sum(sizes) + 0.6 * unit
    top = area.bottom() - height - 0.6 * unit
    draw_box(painter, QRectF(area.center().x() - width / 2, top, width, height), SHADE, 0.7 * unit)
    for size, text in zip(sizes, lines, strict=True):
        sized_font(painter, size)
        draw_text(
            painter,
            QRectF(area.center().x() - width / 2 + unit / 2, top + 0.3 * unit, width - unit, 1.4 * size),
            text,
            WHITE,
            CENTRE,
        )
        top += 1.4 * size
