"""Moving and resizing the region with the mouse. Points are in the frame's own pixels."""

from dataclasses import dataclass

from PyQt6.QtCore import QPointF, QRectF, QSize

from ...core.pictures.region import SMALLEST_SIZE, Region


def region_box(region: Region, frame: QSize) -> QRectF:
    left, top, side = region.box(frame.width(), frame.height())
    return QRectF(left, top, side, side)


@dataclass(frozen=True)
class RegionDrag:
    frame: QSize
    box: QRectF
    start: QPointF
    corner: tuple[int, int] | None
    """Which way the corner being pulled points, as ±1 across and down. None moves the whole square."""

    @staticmethod
    def starting(region: Region, frame: QSize, point: QPointF, reach: float) -> "RegionDrag | None":
        """Within `reach` of the edge a drag resizes, inside it moves, and outside there is none."""
        box = region_box(region, frame)
        across, down = point.x() - box.center().x(), point.y() - box.center().y()
        beyond_edge = max(abs(across), abs(down)) - box.width() / 2
        if beyond_edge > reach:
            return None
        corner = (1 if across > 0 else -1, 1 if down > 0 else -1)
        return RegionDrag(frame, box, point, corner if beyond_edge > -min(reach, box.width() / 4) else None)

    def region_at(self, point: QPointF) -> Region:
        width, height = self.frame.width(), self.frame.height()
        moved, side, centre = point - self.start, self.box.width(), self.box.center()
        if self.corner is None:
            centre += moved
        else:
            across, down = self.corner
            fixed = centre - QPointF(across, down) * side / 2
            room = min(width - fixed.x() if across > 0 else fixed.x(), height - fixed.y() if down > 0 else fixed.y())
            pull = max(across * moved.x(), down * moved.y(), key=abs)
            side = max(min(side + pull, room), SMALLEST_SIZE * min(width, height))
            centre = fixed + QPointF(across, down) * side / 2
        return Region(centre.x() / width, centre.y() / height, side / min(width, height)).inside(width, height)
