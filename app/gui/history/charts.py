"""A day's timeline, and an event's picture."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from PyQt6.QtCore import QRectF, QSizeF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PyQt6.QtWidgets import QWidget

from ....core.boxes import Box
from ....core.history.reports import midnight
from ....core.history.totals import Total
from ..parts import CENTRE, draw_text
from ..theme import STAGE, class_colour, em

_HOUR = timedelta(hours=1)


class Timeline(QWidget):
    """A bar for each hour of the day, in the classes' colours."""

    picked = pyqtSignal(int)
    """The hour that was clicked, counted from midnight."""

    def __init__(self) -> None:
        super().__init__()
        self.hour: int | None = None
        self._hours: list[datetime] = []
        self._counts: dict[datetime | date, Counter[int]] = {}
        self.setFixedHeight(em(self, 6))
        self.setAccessibleName("Events by hour")
        self.setToolTip("Click an hour to see its events")

    def show_day(self, day: date, totals: Sequence[Total], numbers: Mapping[str | None, int]) -> None:
        start = midnight(day)
        self._hours = [
            (start + at * _HOUR).astimezone() for at in range((midnight(day + timedelta(1)) - start) // _HOUR)
        ]
        self._counts = defaultdict(Counter)
        for total in totals:
            self._counts[total.start][numbers.get(total.label, 0)] += total.count
        self.update()

    def mousePressEvent(self, a0: QMouseEvent | None) -> None:
        if a0 and self._hours:
            self.picked.emit(int(a0.position().x() * len(self._hours) / self.width()))

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        line, palette = em(self), self.palette()
        width, foot = self.width() / max(len(self._hours), 1), self.height() - line
        scale = (foot - line) / max((counts.total() for counts in self._counts.values()), default=1)
        with QPainter(self) as painter:
            for at, hour in enumerate(self._hours):
                left, top, counts = at * width, float(foot), self._counts.get(hour, Counter())
                ground = palette.mid() if at == self.hour else palette.base()
                painter.fillRect(QRectF(left + 1, 0, width - 2, foot), ground)
                for number, count in sorted(counts.items()):
                    top -= count * scale
                    colour = class_colour(number) if number else QColor("grey")
                    painter.fillRect(QRectF(left + 1, top, width - 2, count * scale), colour)
                total = str(counts.total() or "")
                draw_text(painter, QRectF(left, top - line, width, line), total, palette.text().color(), CENTRE)
                draw_text(
                    painter, QRectF(left, foot, width, line), f"{hour:%H}", palette.placeholderText().color(), CENTRE
                )


class EventPicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture, self._boxes = QPixmap(), ()
        self.setAccessibleName("The event's picture")

    def show_picture(self, jpeg: bytes | None, boxes: Sequence[Box[str]] = ()) -> None:
        self.picture, self._boxes = QPixmap(), boxes
        self.picture.loadFromData(jpeg or b"")
        self.update()

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), STAGE)
            if self.picture.isNull():
                return
            size = QSizeF(self.picture.size()).scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
            width, height = size.width(), size.height()
            painter.translate((self.width() - width) / 2, (self.height() - height) / 2)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(QRectF(0, 0, width, height), self.picture, QRectF(self.picture.rect()))
            for at, (_, (left, top, right, bottom)) in enumerate(self._boxes):
                painter.setPen(QPen(QColor("white"), 1) if at else QPen(QColor("yellow"), 3))
                painter.drawRect(QRectF(left * width, top * height, (right - left) * width, (bottom - top) * height))
