"""Small pieces that the widgets share."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtCore import QEvent, QMimeData, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QKeyEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QLabel, QPushButton, QWidget

from .theme import class_colour, ink_on

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


class Label(QLabel):
    """Shows its text as it is. A QLabel would take `<b>x` for markup."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setWordWrap(wrap)


class ShrinkingLabel(Label):
    """Gives way with an ellipsis, so that no name can push the window wider than the screen."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            draw_text(painter, QRectF(self.contentsRect()), self.text(), self.palette().windowText().color())


def button(text: str, pressed: Callable[[], object] | None = None, name: str = "") -> QPushButton:
    """A click leaves the keyboard's focus where it was, so that Enter and Space go on capturing and pausing."""
    widget = QPushButton(text)
    widget.setAccessibleName(name or text)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if pressed:
        widget.clicked.connect(lambda: pressed())
    return widget


def take_key(event: QEvent | None, action_of: Callable[[QKeyEvent], Callable[[], object] | None]) -> bool:
    """For an event filter: run the action of a key that has one. Returns whether it has."""
    if isinstance(event, QKeyEvent) and event.type() != QEvent.Type.KeyRelease and (action := action_of(event)):
        event.accept()  # Otherwise the window's own shortcut would have it.
        if event.type() == QEvent.Type.KeyPress:
            action()
        return True
    return False


def menu_text(text: str) -> str:
    """A menu would swallow `&`, and take what follows a tab for a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def key_of(number: int) -> str | None:
    return str(number % 10) if 1 <= number <= 10 else None


def set_flag(widget: QWidget, name: str, value: bool) -> None:
    """Change a property that the style sheet reads."""
    if bool(widget.property(name)) != value and (style := widget.style()):
        widget.setProperty(name, value)
        style.unpolish(widget)
        style.polish(widget)


def dropped_paths(data: QMimeData | None) -> Sequence[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []


def sized_font(painter: QPainter, pixels: float, *, bold: bool = False) -> QFontMetricsF:
    """Set the painter's font."""
    font = painter.font()
    font.setPixelSize(max(1, round(pixels)))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)
    return QFontMetricsF(font)


def draw_text(painter: QPainter, box: QRectF, text: str, colour: QColor, align: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(colour)
    fitting = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideRight, box.width() + 1)
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, fitting)


def draw_box(painter: QPainter, box: QRectF, colour: QColor, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, radius, radius)


def draw_bar(painter: QPainter, box: QRectF, share: float, colour: QColor, track: QColor) -> None:
    draw_box(painter, box, track, box.height() / 2)
    if share > 0.005:
        width = max(box.height(), share * box.width())
        draw_box(painter, QRectF(box.x(), box.y(), width, box.height()), colour, box.height() / 2)


def draw_badge(painter: QPainter, box: QRectF, number: int) -> None:
    """A class's colour, with its key on it."""
    colour, text = class_colour(number), key_of(number) or str(number)
    draw_box(painter, box, colour, box.height() / 4)
    sized_font(painter, box.height() * min(0.6, 1.1 / len(text)), bold=True)
    draw_text(painter, box, text, ink_on(colour), CENTRE)
