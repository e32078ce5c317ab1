"""Moving and resizing the region with the mouse. Points are in the frame's own pixels."""

from dataclasses import dataclass, replace

from PyQt6.QtCore import QPointF, QRectF, QSize

from ...core.pictures.region import MIN_SIZE, Region


def region_box(region: Region, frame: QSize) -> QRectF:
    return QRectF(*region.box(frame.width(), frame.height()))


@dataclass(frozen=True)
class RegionDrag:
    region: Region
    frame: QSize
    start: QPointF
    grip: tuple[int, int]
    """Which way the edge or corner being pulled points, as -1, 0 or 1 across and down. (0, 0) moves the region."""

    @staticmethod
    def starting(region: Region, frame: QSize, point: QPointF, reach: float) -> "RegionDrag | None":
        """Within `reach` of an edge a drag resizes, inside it moves, and outside there is none."""
        box = region_box(region, frame)
        if not box.adjusted(-reach, -reach, reach, reach).contains(point):
            return None

        def side(offset: float, length: float) -> int:
            return 0 if abs(offset) < length / 2 - min(reach, length / 4) else 1 if offset > 0 else -1

        offset = point - box.center()
        return RegionDrag(region, frame, point, (side(offset.x(), box.width()), side(offset.y(), box.height())))

    def region_at(self, point: QPointF) -> Region:
        """A square stays one when it is pulled by a corner."""
        box, moved = region_box(self.region, self.frame), point - self.start
        width, height = self.frame.width(), self.frame.height()
        across, down = self.grip
        if across == down == 0:
            centre = box.center() + moved
            return replace(self.region, x=centre.x() / width, y=centre.y() / height).inside(width, height)
        pull = [across * moved.x(), down * moved.y()]
        room = [width - box.right() if across > 0 else box.left(), height - box.bottom() if down > 0 else box.top()]
        if square := bool(across and down and not self.region.sides):
            pull, room = [max(pull, key=abs)] * 2, [min(room)] * 2
        least = MIN_SIZE * min(width, height)
        wider = max(min(pull[0], room[0]), min(least - box.width(), 0))
        taller = max(min(pull[1], room[1]), min(least - box.height(), 0))
        x, y = box.center().x() + across * wider / 2, box.center().y() + down * taller / 2
        region = replace(self.region, x=x / width, y=y / height)
        if square:
            return replace(region, size=(box.width() + wider) / min(width, height)).inside(width, height)
        sides = (box.width() + wider) / width, (box.height() + taller) / height
        return replace(region, sides=sides).inside(width, height)
