"""Painting a result's shapes over the preview."""

from typing import cast

import numpy as np
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from ...core.drawing import heat_colours
from ...core.shapes import HeatMap, Shapes, Skeleton
from .boxes.painting import draw_line, draw_object, on_screen
from .overlay import PALE, SHADE, WHITE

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
        # Those with points are zones, which their own layer draws, since it knows of one that is being moved.
        for corners, caption, colour, track, _ in (each for each in shapes.outlines if not each.points):
            eased = EASING * np.array(corners) + (1 - EASING) * before.get(track, np.array(corners))
            self._eased |= {track: eased} if track else {}
            draw_object(painter, on_screen(eased, shares), caption, QColor(colour), unit)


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
