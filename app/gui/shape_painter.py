"""Painting a result's shapes over the preview."""

from typing import cast

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from ...core.drawing import heat_colours
from ...core.pictures.zone import Points
from ...core.shapes import HeatMap, Shapes, Skeleton
from .boxes.painting import draw_line, draw_object, on_screen
from .overlay import PALE, SHADE, WHITE
from .parts import CENTRE, draw_box, draw_text, sized_font
from .theme import ink_on

EASING = 0.45
"""Answers come a few times a second, so a tracked outline moves this share of the way to its place at each repaint."""


class ShapePainter:
    def __init__(self) -> None:
        self._eased: dict[int | None, np.ndarray] = {}

    def paint(self, painter: QPainter, shapes: Shapes, pixels: QTransform, shares: QTransform, unit: float) -> None:
        """The transforms lead to the screen, from the frame's pixels and from shares of it."""
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        if shapes.heat:
            _draw_heat(painter, shapes.heat, pixels)
        if shapes.line:
            draw_line(painter, shapes.line, shares, unit)
        for skeleton in shapes.skeletons:
            _draw_skeleton(painter, skeleton, pixels, unit)
        before, self._eased = self._eased, {}
        for corners, caption, colour, track, points in shapes.outlines:
            if points:
                draw_zone(painter, polygon_on_screen(points, shares), caption, QColor(colour), unit)
                continue
            eased = EASING * np.array(corners) + (1 - EASING) * before.get(track, np.array(corners))
            self._eased |= {track: eased} if track else {}
            draw_object(painter, on_screen(eased, shares), caption, QColor(colour), unit)


def polygon_on_screen(points: Points, shares: QTransform) -> QPolygonF:
    return shares.map(QPolygonF([QPointF(*point) for point in points]))


def draw_zone(painter: QPainter, polygon: QPolygonF, caption: str, colour: QColor, unit: float) -> None:
    """Zones may lie side by side in dozens, so the caption stays inside and shrinks with the zone."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for ink, width in ((SHADE, 0.2), (colour, 0.12)):
        painter.setPen(QPen(ink, width * unit, join=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolygon(polygon)
    if caption:
        box = polygon.boundingRect()
        size = min(max(box.width() / 7, 0.45 * unit), 0.9 * unit)
        width = min(sized_font(painter, size).horizontalAdvance(caption) + size, max(box.width(), 6 * unit))
        tag = QRectF(box.center().x() - width / 2, box.top(), width, 1.4 * size)
        draw_box(painter, tag, colour, 0.15 * unit)
        draw_text(painter, tag, caption, ink_on(colour), CENTRE)


def _draw_heat(painter: QPainter, heat: HeatMap, to_screen: QTransform) -> None:
    (rows, columns), colours = heat.grid.shape, heat_colours(heat.grid)
    placing = QTransform.fromScale(1 / columns, 1 / rows) * QTransform(*heat.box.matrix.T.ravel().tolist()) * to_screen
    painter.setTransform(placing)
    painter.drawImage(
        0, 0, QImage(cast(bytes, colours.data), columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    )
    painter.resetTransform()
    looked_at = QPainterPath()
    looked_at.addRect(0, 0, columns, rows)
    painter.strokePath(placing.map(looked_at), QPen(PALE, 1, Qt.PenStyle.DotLine))


def _draw_skeleton(painter: QPainter, skeleton: Skeleton, to_screen: QTransform, unit: float) -> None:
    points = [to_screen.map(QPointF(*point)) for point in skeleton.points.tolist()]
    for ink, width in ((SHADE, 0.3), (QColor(skeleton.colour), 0.16)):
        painter.setPen(QPen(ink, width * unit, cap=Qt.PenCapStyle.RoundCap))
        for start, end in skeleton.bones:
            painter.drawLine(points[start], points[end])
    painter.setPen(QPen(WHITE, 0.36 * unit, cap=Qt.PenCapStyle.RoundCap))
    for point in points:
        painter.drawPoint(point)
