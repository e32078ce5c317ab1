"""What is written over the picture. Everything is sized by `unit`, which grows with the preview."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath, QPen, QTextOption

from ...core.project.contents import Contents, free_number
from ...core.results import Prediction
from .parts import CENTRE, LEFT, RIGHT, draw_badge, draw_bar, draw_box, draw_text, key_of, sized_font

WHITE = QColor("white")
UNKNOWN = "None of these"
PALE = QColor("#c9d0da")
SHADE = QColor(13, 15, 19, 232)
_ACCEPTED, _REJECTED, _TRACK = QColor("#56b4e9"), QColor("#e69f00"), QColor("#4a5261")


def draw_region(painter: QPainter, picture: QRectF, box: QRectF, colour: QColor, unit: float) -> None:
    """Dim what is not looked at, and bracket the corners of what is."""
    for outside in (
        QRectF(picture.topLeft(), QPointF(picture.right(), box.top())),
        QRectF(QPointF(picture.left(), box.bottom()), picture.bottomRight()),
        QRectF(QPointF(picture.left(), box.top()), box.bottomLeft()),
        QRectF(box.topRight(), QPointF(picture.right(), box.bottom())),
    ):
        painter.fillRect(outside, QColor(0, 0, 0, 105))
    arm = min(1.6 * unit, box.width() / 4, box.height() / 4)
    brackets = QPainterPath()
    for x, across in ((box.left(), arm), (box.right(), -arm)):
        for y, down in ((box.top(), arm), (box.bottom(), -arm)):
            brackets.moveTo(x + across, y)
            brackets.lineTo(x, y)
            brackets.lineTo(x, y + down)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pen = QPen(colour, 0.28 * unit, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin)
    painter.strokePath(brackets, pen)


def advice_for(prediction: Prediction, contents: Contents) -> str:
    """The reason for “None of these”, and what to do about it. Empty for any other answer."""
    if prediction.label or not prediction.best:
        return ""
    best = next((entry for entry in contents.classes if entry.name == prediction.best), None)
    if best is None or best.background:
        return f"This looks like {prediction.best}, which is background"
    if prediction.hands == ():
        return "No hand is in view"
    if prediction.bodies == ():
        return "Nobody is in view"
    own, free = key_of(best.number), key_of(free_number([entry.number for entry in contents.classes if entry.shots]))
    offers = [f"{own} to teach it"] * bool(own) + [f"{free} if it is new"] * bool(free)
    return f"Looks most like {best.name}" + (f": press {', or '.join(offers)}" if offers else "")


def draw_answer(
    painter: QPainter, area: QRectF, prediction: Prediction, number: int, advice: str, strictness: float, unit: float
) -> None:
    """At the foot of the area: the label, or else the `advice`, over the familiarity that decided between them."""
    title, gap = prediction.label or UNKNOWN, 0.7 * unit
    badge, figure = (
        (2.2 * unit + gap, sized_font(painter, 1.5 * unit).horizontalAdvance("  100%")) if number else (0, 0)
    )
    title_width = badge + sized_font(painter, 2 * unit, bold=bool(number)).horizontalAdvance(title) + figure
    advice_width, advice_height = sized_font(painter, 0.95 * unit).horizontalAdvance(advice), 1.5 * unit * bool(advice)
    width = min(max(title_width, advice_width, 14 * unit) + 3 * gap, area.width() - 2 * unit)
    height = 4.9 * unit + advice_height
    box = QRectF(area.center().x() - width / 2, area.bottom() - height - 0.8 * unit, width, height)
    draw_box(painter, box, SHADE, 0.9 * unit)

    def row(top: float, tall: float) -> QRectF:
        return QRectF(box.x() + 1.4 * gap, box.y() + top, width - 2.8 * gap, tall)

    draw_text(painter, row(3 * unit, advice_height), advice, WHITE, CENTRE)
    familiarity, meter = prediction.familiarity or 0, row(3.2 * unit + advice_height, 1.2 * unit)
    draw_meter(painter, meter, f"Familiarity {familiarity:.2f}", familiarity, strictness, familiarity >= strictness)
    first = row(gap, 2.2 * unit)
    sized_font(painter, 2 * unit, bold=bool(number))
    draw_text(
        painter, first.adjusted(badge, 0, -figure, 0), title, WHITE if number else PALE, LEFT if number else CENTRE
    )
    if number:
        sized_font(painter, 1.5 * unit)
        draw_text(painter, first, f"{prediction.score:.0%}", PALE, RIGHT)
        draw_badge(painter, QRectF(first.x(), first.y(), first.height(), first.height()), number)


def draw_meter(painter: QPainter, box: QRectF, text: str, share: float, mark: float, accepted: bool) -> None:
    """A bar, with a mark at the threshold."""
    unit = box.height()
    left = sized_font(painter, 0.7 * unit).horizontalAdvance("Familiarity 0.00  ")
    draw_text(painter, box, text, PALE)
    bar = box.adjusted(left, 0.35 * unit, 0, -0.35 * unit)
    draw_bar(painter, bar, share, _ACCEPTED if accepted else _REJECTED, _TRACK)
    draw_box(painter, QRectF(bar.x() + mark * bar.width() - unit / 14, box.y(), unit / 7, unit), WHITE, 1)


def in_words(prediction: Prediction) -> str:
    """For a screen reader, or a tile."""
    if prediction.counts is not None:
        return prediction.summary
    return prediction.label or (prediction.form.nothing if prediction.best or prediction.values else "No answer yet")


def draw_caption(painter: QPainter, area: QRectF, text: str, unit: float) -> None:
    """At the head of the area."""
    wanted = sized_font(painter, 1.15 * unit).horizontalAdvance(text)
    fitting = min(max((area.width() - 3.5 * unit) / max(wanted, 1), 0.65), 1)
    width = min(sized_font(painter, 1.15 * unit * fitting).horizontalAdvance(text) + 2 * unit, area.width() - unit)
    box = QRectF(area.center().x() - width / 2, area.top() + 0.8 * unit, width, 2.4 * unit)
    draw_box(painter, box, SHADE, 1.2 * unit)
    draw_text(painter, box.adjusted(0.8 * unit, 0, -0.8 * unit, 0), text, WHITE, CENTRE)


def draw_countdown(painter: QPainter, centre: QPointF, seconds: int, unit: float) -> None:
    box = QRectF(centre.x() - 3.5 * unit, centre.y() - 3.5 * unit, 7 * unit, 7 * unit)
    draw_box(painter, box, QColor(13, 15, 19, 150), 3.5 * unit)
    sized_font(painter, 4 * unit, bold=True)
    draw_text(painter, box, str(seconds), WHITE, CENTRE)


def draw_message(painter: QPainter, area: QRectF, text: str, unit: float) -> None:
    """In place of a picture."""
    sized_font(painter, 1.15 * unit)
    painter.setPen(WHITE)
    margin = area.width() / 8
    layout = QTextOption(Qt.AlignmentFlag.AlignCenter)
    layout.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)  # An address or a fingerprint is one word.
    painter.drawText(area.adjusted(margin, 0, -margin, 0), text, layout)
