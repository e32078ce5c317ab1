"""What each head says about this frame, side by side. A click chooses the head."""

from collections.abc import Sequence

from PyQt6.QtCore import QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from ...core.results import Prediction, Result, Workings
from ..session import events
from .overlay import in_words
from .parts import RIGHT, draw_box, draw_text, sized_font
from .theme import em

HEAD_TITLES = {"ncm": "NCM", "soft-kmeans": "Soft K-means", "fusion": "Fusion"}
_TITLES = HEAD_TITLES | {"transductive-fusion": "Transductive"}
_DETAILS = {
    "ncm": "Nearest class mean",
    "soft-kmeans": "Adapts to recent frames",
    "fusion": "Weighs each backbone",
    "transductive-fusion": "Fusion with recent frames",
}


class HeadTile(QAbstractButton):
    def __init__(self, head: str) -> None:
        super().__init__()
        self.head = head
        self.prediction = Prediction()
        self.title, self._default_detail = _TITLES.get(head, head), _DETAILS.get(head, "Your own head")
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
        unit = box.height() / 4
        first = QRectF(0.7 * unit, 0.45 * unit, box.width() - 1.4 * unit, 1.7 * unit)
        with QPainter(self) as painter:
            if self.isChecked() or self.hasFocus():
                draw_box(painter, box, text if self.hasFocus() else accent, 0.6 * unit)
            draw_box(painter, box.adjusted(1, 1, -1, -1), palette.base().color(), 0.6 * unit - 1)
            heading = sized_font(painter, 0.95 * unit, bold=True).horizontalAdvance(f"{self.title}  ")
            draw_text(painter, first, self.title, accent if self.isChecked() else muted)
            figure = sized_font(painter, 0.95 * unit).horizontalAdvance(" 100%") * bool(self._number)
            draw_text(
                painter,
                first.adjusted(heading, 0, -figure, 0),
                in_words(self.prediction),
                text if self._number else muted,
            )
            if self._number:
                draw_text(painter, first, f"{self.prediction.score:.0%}", text, RIGHT)
            sized_font(painter, 0.8 * unit)
            draw_text(painter, QRectF(first.x(), 2.15 * unit, first.width(), 1.4 * unit), self.detail, muted)


class HeadStrip(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tiles: dict[str, HeadTile] = {}
        self._numbers: dict[str | None, int] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(*[em(self, 0.4)] * 4)
        self._row.setSpacing(em(self, 0.6))
        self._show_heads(list(HEAD_TITLES))
        self.setAccessibleName("What each head says")
        self.set_height(0)

    def set_height(self, pixels: int) -> None:
        """The writing grows with it. It is never too low to read."""
        self.setFixedHeight(max(pixels, em(self, 3.9)))

    def handle(self, event: events.Event) -> None:
        match event:
            case events.HeadChosen(name, among):
                self._show_heads(among)
                self.tiles[name].setChecked(True)
            case events.ContentsChanged(contents):
                self._numbers = {entry.name: entry.number for entry in contents.classes}
            case events.Answer(Result(workings=Workings(predictions=predictions, view_weights=weights))):
                shares = " · ".join(f"{title} {weight:.0%}" for title, weight in weights)
                for head, tile in self.tiles.items():
                    prediction = predictions.get(head, Prediction())
                    tile.show_answer(
                        prediction, self._numbers.get(prediction.label, 0), shares if head == "fusion" else ""
                    )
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
