"""What each head says about this frame, side by side. A click chooses the head."""

from collections.abc import Sequence

from PyQt6.QtCore import QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from ...core.tasks.classify.stream import ClassifyResult
from ...core.tasks.result import Prediction
from ..session import events
from .overlay import in_words
from .parts import RIGHT, draw_badge, draw_bar, draw_box, draw_text, sized_font
from .theme import class_colour, em

HEAD_TITLES = {"ncm": "NCM", "soft-kmeans": "Soft K-means", "fusion": "Fusion"}
_DETAILS = {"ncm": "Nearest class mean", "soft-kmeans": "Adapts to recent frames", "fusion": "Weighs each backbone"}


class HeadTile(QAbstractButton):
    def __init__(self, head: str) -> None:
        super().__init__()
        self.head = head
        self.prediction = Prediction()
        self.title, self._default_detail = HEAD_TITLES.get(head, head), _DETAILS.get(head, "Your own head")
        self.detail = self._default_detail
        self._number = 0
        self.setAccessibleName(f"Use the {self.title} head")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_answer(self, prediction: Prediction, number: int, detail: str) -> None:
        shown = (self._number, in_words(self.prediction), round(100 * self.prediction.score), self.detail)
        self._number, self.prediction, self.detail = number, prediction, detail or self._default_detail
        if shown != (number, in_words(prediction), round(100 * prediction.score), self.detail):
            self.setAccessibleDescription(in_words(prediction))
            self.update()

    def paintEvent(self, e: QPaintEvent | None) -> None:
        palette, box = self.palette(), QRectF(self.rect())
        text, muted, accent = palette.text().color(), palette.placeholderText().color(), palette.highlight().color()
        unit = box.height() / 7.4

        def row(top: float, height: float) -> QRectF:
            return QRectF(0.8 * unit, top * unit, box.width() - 1.6 * unit, height * unit)

        with QPainter(self) as painter:
            if self.isChecked() or self.hasFocus():
                draw_box(painter, box, text if self.hasFocus() else accent, 0.6 * unit)
            draw_box(painter, box.adjusted(2, 2, -2, -2), palette.base().color(), 0.6 * unit - 2)
            sized_font(painter, 0.9 * unit, bold=True)
            draw_text(
                painter, row(0.5, 1.4).adjusted(0, 0, -2.6 * unit, 0), self.title, accent if self.isChecked() else muted
            )
            sized_font(painter, 0.9 * unit)
            if self.prediction.label and self._number:
                draw_text(painter, row(0.5, 1.4), f"{self.prediction.score:.0%}", text, RIGHT)
                draw_badge(painter, QRectF(0.8 * unit, 2.35 * unit, 1.6 * unit, 1.6 * unit), self._number)
                sized_font(painter, 1.3 * unit, bold=True)
                draw_text(painter, row(2.15, 2).adjusted(2.1 * unit, 0, 0, 0), self.prediction.label, text)
            else:
                draw_text(painter, row(2.15, 2), in_words(self.prediction), muted)
            share = self.prediction.score if self._number else 0
            draw_bar(painter, row(4.6, 0.4), share, class_colour(self._number), palette.mid().color())
            wanted = sized_font(painter, 0.8 * unit).horizontalAdvance(self.detail)
            sized_font(painter, int(unit * min(0.85, max(0.6, 0.78 * row(0, 0).width() / wanted))))
            draw_text(painter, row(5.4, 1.4), self.detail, muted)


class HeadStrip(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tiles: dict[str, HeadTile] = {}
        self._numbers: dict[str | None, int] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(*[em(self, 0.6)] * 4)
        self._row.setSpacing(em(self, 0.6))
        self._show_heads(list(HEAD_TITLES))
        self.setAccessibleName("What each head says")
        self.set_height(0)

    def set_height(self, pixels: int) -> None:
        """The writing grows with it. It is never too low to read."""
        self.setFixedHeight(max(pixels, em(self, 8.4)))

    def handle(self, event: events.Event) -> None:
        match event:
            case events.HeadChosen(name, among):
                self._show_heads(among)
                self.tiles[name].setChecked(True)
            case events.ContentsChanged(contents):
                self._numbers = {entry.name: entry.number for entry in contents.classes}
            case events.Answer(ClassifyResult(predictions=predictions, view_weights=weights)):
                shares = " · ".join(f"{title} {weight:.0%}" for title, weight in weights)
                for head, tile in self.tiles.items():
                    said = predictions.get(head, Prediction())
                    tile.show_answer(said, self._numbers.get(said.label, 0), shares if head == "fusion" else "")
            case events.SourceState() | events.ProjectOpened():
                for tile in self.tiles.values():
                    tile.show_answer(Prediction(), 0, "")

    def _show_heads(self, heads: Sequence[str]) -> None:
        for gone in self.tiles.keys() - set(heads):
            self.tiles.pop(gone).deleteLater()
        for head in [head for head in heads if head not in self.tiles]:
            tile = self.tiles[head] = HeadTile(head)
            tile.clicked.connect(lambda _, head=head: self.chosen.emit(head))
            self._row.addWidget(tile, 5 if head == "fusion" else 4)
