"""Why one frame got its answer."""

from collections.abc import Callable

import numpy as np
from PIL import Image
from PyQt6.QtCore import QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from ....core.classifier.explanation import Evidence
from ....core.pictures.stills import scaled_size
from ...session import events
from ..parts import Label, button
from ..theme import STAGE, em
from .lists import ShotList

_GLOW = np.array([255, 176, 0])


class WhyPage(QWidget):
    def __init__(self, explain: Callable[[], object]) -> None:
        super().__init__()
        self.verdict, self.heat, self.nearest = Label(wrap=True), HeatMap(), ShotList("Nearest shots")
        layout = QVBoxLayout(self)
        for widget in (self.verdict, self.heat, Label("Nearest shots", "strong")):
            layout.addWidget(widget)
        layout.addWidget(self.nearest, 1)
        layout.addWidget(button("Explain This Frame", explain))

    def handle(self, event: events.Event) -> None:
        self.nearest.handle(event)
        if isinstance(event, events.Explained):
            prediction = event.prediction
            if prediction.best is None:
                self.verdict.setText("There is no answer to explain yet.")
            elif prediction.label:
                self.verdict.setText(f"The bright parts speak for “{prediction.best}”.")
            else:
                self.verdict.setText(f"None of these. The bright parts are the most like “{prediction.best}”.")
            self.nearest.show_shots((near.shot, f"{near.name}\nlikeness {near.cosine:.2f}") for near in event.nearest)
            self.heat.show_evidence(event.evidence)


class HeatMap(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self._mirrored = False
        self.setAccessibleName("Heat map")
        self.setMinimumHeight(em(self, 8))

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, a0: int) -> int:
        return a0

    def set_mirrored(self, mirrored: bool) -> None:
        self._mirrored = mirrored
        self.update()

    def show_evidence(self, evidence: Evidence | None) -> None:
        self.image = _lit(evidence, em(self, 20)) if evidence else QImage()
        self.update()

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        side = min(self.width(), self.height())
        shape = QSizeF(1, 1) if self.image.isNull() else QSizeF(self.image.size())
        size = shape.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(QPointF(self.width() - size.width(), side - size.height()) / 2, size)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(box, STAGE)
            painter.drawImage(box, self.image.mirrored(self._mirrored, False))


def _lit(evidence: Evidence, side: int) -> QImage:
    """Dark where nothing counts. Brightness carries the meaning, so no eye for colour is needed."""
    width, height = scaled_size(evidence.picture, side)
    picture, heat = (
        np.asarray(Image.fromarray(array).resize((width, height), Image.Resampling.BICUBIC))
        for array in (evidence.picture, evidence.heat.astype(np.float32))
    )
    heat = heat.clip(0, 1)[..., None]
    pixels = (picture * (0.2 + 0.8 * heat) * (1 - 0.3 * heat**2) + _GLOW * 0.3 * heat**2).astype(np.uint8)
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
