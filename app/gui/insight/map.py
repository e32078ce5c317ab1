"""The shots and the moving query in two dimensions, with switches for the parts of the method."""

import math
from collections import deque

from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PyQt6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from ....core.backbones.embedding import Ablation
from ....core.classifier.feature_map import FeatureMap
from ....core.results import Result, Workings
from ...session import events
from ..parts import CENTRE, Label, draw_badge, draw_box, draw_text, menu_text
from ..theme import class_colour, em

TRAIL = 12
_RIM = 1.2
"""A query that lies further out than this is drawn here."""


class MapPage(QWidget):
    switched = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot()
        self.backbones: list[QCheckBox] = []
        self._boxes, layout = QVBoxLayout(), QVBoxLayout(self)
        self.crops = self._add_box("Average several crops")
        layout.addWidget(self.plot, 1)
        layout.addWidget(Label("Dots are shots, numbers are class means, and the ring is now.", "muted", wrap=True))
        layout.addWidget(Label("Switch off to see what it adds", "strong"))
        layout.addLayout(self._boxes)

    @property
    def ablation(self) -> Ablation:
        off = frozenset(at for at, box in enumerate(self.backbones) if not box.isChecked())
        return Ablation(not self.crops.isChecked(), off)

    def handle(self, event: events.Event) -> None:
        self.plot.handle(event)
        if isinstance(event, events.ModelInUse):
            for box in self.backbones:
                box.hide()
                box.deleteLater()
            self.backbones = [self._add_box(title) for title in event.backbones]
            self.crops.setEnabled(event.crops > 1)
            self._switch()

    def switch_all_on(self) -> None:
        for box in (self.crops, *self.backbones):
            box.setChecked(True)
        self._keep_one_backbone()

    def _add_box(self, title: str) -> QCheckBox:
        box = QCheckBox(menu_text(title))
        box.setChecked(True)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.clicked.connect(self._switch)
        self._boxes.addWidget(box)
        return box

    def _switch(self) -> None:
        self._keep_one_backbone()
        self.switched.emit()

    def _keep_one_backbone(self) -> None:
        several = sum(box.isChecked() for box in self.backbones) > 1
        for box in self.backbones:
            box.setEnabled(several or not box.isChecked())


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.feature_map: FeatureMap | None = None
        self.trail: deque[tuple[float, float]] = deque(maxlen=TRAIL)
        self._numbers: dict[str, int] = {}
        self.setAccessibleName("Map of the shots")
        self.setMinimumHeight(em(self, 8))

    def handle(self, event: events.Event) -> None:
        match event:
            case events.MapDrawn(feature_map):
                self.feature_map = feature_map
                self.trail.clear()
            case events.ContentsChanged(contents):
                self._numbers = {entry.name: entry.number for entry in contents.classes}
            case events.Answer(Result(workings=Workings(place=(x, y)))):
                scale = _RIM / max(math.hypot(x, y), _RIM)
                self.trail.append((scale * x, scale * y))
            case _:
                return
        self.update()

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        box, unit, palette = QRectF(self.rect()), em(self), self.palette()
        scale = (min(box.width(), box.height()) - 1.4 * unit) / (2 * _RIM)

        def at(x: float, y: float) -> QPointF:
            return box.center() + scale * QPointF(x, y)

        with QPainter(self) as painter:
            draw_box(painter, box, palette.base().color(), unit / 2)
            if (drawn := self.feature_map) is None:
                draw_text(painter, box, "The map needs two shots.", palette.placeholderText().color(), CENTRE)
                return
            numbers = [self._numbers.get(name, 0) for name in drawn.support.names]
            for place, label in zip(drawn.shots.tolist(), drawn.support.labels, strict=True):
                painter.setBrush(class_colour(numbers[label]))
                painter.drawEllipse(at(*place), unit / 5, unit / 5)
            for place, number in zip(drawn.means.tolist(), numbers, strict=True):
                draw_badge(painter, QRectF(-unit / 2, -unit / 2, unit, unit).translated(at(*place)), number)
            if self.trail:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(palette.placeholderText(), 1))
                painter.drawPolyline(QPolygonF([at(*place) for place in self.trail]))
                painter.setPen(QPen(palette.text(), unit / 7))
                painter.drawEllipse(at(*self.trail[-1]), 0.55 * unit, 0.55 * unit)
