"""The picture, with the region and the answer on it."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, cast

from PyQt6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QTransform
from PyQt6.QtWidgets import QWidget

from ...core.pictures.frame import Frame
from ...core.pictures.miniature import IdleThrottle
from ...core.pictures.region import Region
from ...core.project.contents import Contents
from ...core.results import NO_CLASS, Prediction, Result
from ...core.text import counted
from ..session import events
from . import overlay
from .region_drag import RegionDrag, region_box
from .shape_painter import ShapePainter
from .tasks.catalogue import controls_of
from .tasks.controls import Controls, Stage
from .theme import STAGE, class_colour, em

FLASH_MS = 120
RECEIPT_MS = 1200
_STEP = 0.02


class Layer(Protocol):
    """Draws over the answer, or alone on a frozen picture."""

    @property
    def caption(self) -> str | None: ...

    def paint(self, painter: QPainter, area: QRectF, unit: float) -> None: ...


class Zones(Layer, Protocol):
    @property
    def replaces_region(self) -> bool: ...


class Preview(QWidget):
    region_changed = pyqtSignal(object, bool)
    """The region, and whether the user has let go of it."""

    def __init__(self, newest: Callable[[], Frame | None]) -> None:
        super().__init__()
        self.frame: Frame | None = None
        """The one on the screen."""
        self.region = Region()
        self.prediction = Prediction()
        self.layer: Layer | None = None
        self.zones: Zones | None = None
        self.presenting = False
        self._result: Result | None = None
        self._frozen: Frame | None = None
        self._controls, self._shapes = Controls(), ShapePainter()
        self._newest, self._throttle = newest, IdleThrottle()
        self._contents = Contents()
        self._message = ""
        self._receipt = self._recording = ""
        self._noun = "shot"
        self._flash_colour = QColor()
        self._mirrored = self._paused = self._preparing = False
        self._countdown = 0
        self._strictness = 0.0
        self._drag: RegionDrag | None = None
        self._flash, self._showing_receipt = self._timer(FLASH_MS), self._timer(RECEIPT_MS)
        self.setAccessibleName("Preview")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(em(self, 20), em(self, 14))

    def handle(self, event: events.Event) -> None:
        match event:
            case events.NewFrame():
                self.frame = self._frozen or self._newest()
                if self.frame is None:
                    self.prediction = Prediction()
                elif not self.frame.still:
                    if self._throttle.is_due(self.frame.pixels, time.monotonic()):
                        self.update()
                    return
            case events.SourceState(title=title, trouble=trouble):
                self._message = f"{trouble}\n\nTrying again…" if trouble else f"Opening {title}…"
            case events.ProjectOpened(region=region, task=task):
                self._controls, self._noun = controls_of(task), task.rules.noun
                self.region, self.prediction = region, Prediction()
            case events.ContentsChanged(contents):
                self._contents = contents
            case events.Answer(held=held) if held is self._frozen:
                if (words := overlay.in_words(event.prediction)) != self.accessibleDescription():
                    self.setAccessibleDescription(words)
                    self._throttle.wake(time.monotonic())
                self.prediction, self._result = event.prediction, event.result
                if self.frame and not (self._paused or self.frame.still):
                    return  # The next frame is about to repaint it.
            case events.RegionChosen(region):
                self.region = region
            case events.Working("model", progress):
                self._preparing = progress is not None
            case events.StrictnessChosen(strictness):
                self._strictness = strictness
            case events.ShotStored(number):
                taught = next(entry for entry in self._contents.classes if entry.number == number)
                self._receipt = f"{taught.name}: {counted(len(taught.shots), self._noun)}"
                self._flash_colour = class_colour(number)
                self._flash_colour.setAlpha(90)
                self._flash.start()
                self._showing_receipt.start()
            case _:
                return
        self._throttle.wake(time.monotonic())
        self.update()

    @property
    def caption(self) -> str | None:
        """The line at the top of the picture."""
        if self._recording:
            return self._recording
        if self._showing_receipt.isActive():
            return self._receipt
        for layer in filter(None, (self.zones, self.layer)):
            if layer.caption:
                return layer.caption
        if self._paused:
            return "Paused. Space goes on"
        waiting = self._preparing and not self.prediction.best
        return self._controls.hint(self._contents) or ("Getting ready. You can go on teaching" if waiting else None)

    @property
    def advice(self) -> str:
        """The line under “None of these”."""
        return overlay.advice_for(self.prediction, self._contents)

    def set_mirrored(self, mirrored: bool) -> None:
        self._mirrored = mirrored
        self.update()

    def set_paused(self, paused: bool) -> None:
        self._paused = paused
        self.update()

    def set_frozen(self, frame: Frame | None) -> None:
        """Show this in place of the source."""
        if frame is not self._frozen:
            self._frozen, self.frame, self.prediction = frame, frame or self._newest(), Prediction()
        self.update()

    def shares_to_screen(self) -> QTransform:
        return QTransform.fromScale(self._frame_size().width(), self._frame_size().height()) * self._to_screen()

    def set_presenting(self, presenting: bool) -> None:
        self.presenting = presenting
        self.update()

    def set_recording(self, caption: str) -> None:
        if caption != self._recording:
            self._recording = caption
            self.update()

    def set_countdown(self, seconds: int) -> None:
        self._countdown = seconds
        self.update()

    @property
    def has_region(self) -> bool:
        is_replaced = self.zones and self.zones.replaces_region
        return self.shows_source and not is_replaced and (self.region.stills or not (self.frame and self.frame.still))

    @property
    def shows_source(self) -> bool:
        return self.frame is not None and not self._frozen

    def nudge_region(self, right: int = 0, down: int = 0, larger: int = 0, wider: int = 0, taller: int = 0) -> None:
        if self.has_region:
            width, height = self._frame_size().width(), self._frame_size().height()
            now = self.region.inside(width, height)
            moved = replace(now, x=now.x + (-right if self._mirrored else right) * _STEP, y=now.y + down * _STEP)
            if wider or taller or now.sides:
                shares = zip(now.shares(width, height), (wider + larger, taller + larger), strict=True)
                across, high = (max(share + 2 * steps * _STEP, min(share, 2 * _STEP)) for share, steps in shares)
                moved = replace(moved, sides=(across, high))
            else:
                moved = replace(moved, size=now.size + 2 * larger * _STEP)
            self.move_region(moved.inside(width, height))

    def move_region(self, region: Region, *, done: bool = True) -> None:
        self.region = region
        self.region_changed.emit(region, done)
        self.update()

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        area = QRectF(self.rect())
        unit = max(0.8 * em(self), min(area.height(), 0.7 * area.width()) / 34)
        with QPainter(self) as painter:
            painter.fillRect(area, STAGE)
            if self.frame is None:
                overlay.draw_message(painter, area, self._message, unit)
                return
            picture = self._draw_frame(painter, self.frame)
            result = self._result if self._result and self._result.prediction is self.prediction else None
            box = self._to_screen().mapRect(region_box(self.region, self._frame_size())) if self.has_region else picture
            if self._flash.isActive():
                painter.fillRect(box, self._flash_colour)
            if self.has_region:
                # Its colour is the label's, unless the result has shapes to say more with.
                number = result.class_number if result and not self.prediction.values else NO_CLASS
                overlay.draw_region(painter, picture, box, class_colour(number), unit)
            if result and not self._frozen:
                self._shapes.paint(painter, result.shapes, self._to_screen(), self.shares_to_screen(), unit)
                size = unit * (1.9 if self.presenting else 1)
                stage = Stage(painter, area, size, self._contents, self._strictness, self._mirrored)
                if not result.zones or result.prediction.form.counts_objects:
                    self._controls.draw_answer(stage, result)
            if self.zones and not self._frozen:
                self.zones.paint(painter, area, unit)
            if self.layer:
                self.layer.paint(painter, area, unit)
            if self.caption:
                overlay.draw_caption(painter, area, self.caption, unit * (2 if self._recording else 1))
            if self._countdown:
                overlay.draw_countdown(painter, box.center(), self._countdown, unit)

    def mousePressEvent(self, a0: QMouseEvent | None) -> None:
        if a0 and a0.button() == Qt.MouseButton.LeftButton:
            self._drag = self._drag_from(a0)

    def mouseMoveEvent(self, a0: QMouseEvent | None) -> None:
        if a0 is None:
            return
        if self._drag and self.frame:
            self.move_region(self._drag.region_at(self._in_frame(a0)), done=False)
        elif (drag := self._drag_from(a0)) is None:
            self.unsetCursor()
        elif not any(drag.grip):
            self.setCursor(Qt.CursorShape.SizeAllCursor)
        elif not all(drag.grip):
            self.setCursor(Qt.CursorShape.SizeHorCursor if drag.grip[0] else Qt.CursorShape.SizeVerCursor)
        else:
            falling = (drag.grip[0] == drag.grip[1]) != self._mirrored
            self.setCursor(Qt.CursorShape.SizeFDiagCursor if falling else Qt.CursorShape.SizeBDiagCursor)

    def mouseReleaseEvent(self, a0: QMouseEvent | None) -> None:
        if self._drag:
            self._drag = None
            self.move_region(self.region)

    def _draw_frame(self, painter: QPainter, frame: Frame) -> QRectF:
        pixels, size = frame.pixels, self._frame_size()
        # The image borrows the frame's memory, so it needs the stride, and must not outlive this call.
        memory = cast(bytes, pixels.data)
        image = QImage(memory, size.width(), size.height(), pixels.strides[0], QImage.Format.Format_RGB888)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setTransform(self._to_screen())
        painter.drawImage(0, 0, image)
        painter.resetTransform()
        return self._to_screen().mapRect(QRectF(image.rect()))

    def _frame_size(self) -> QSize:
        return QSize(self.frame.pixels.shape[1], self.frame.pixels.shape[0]) if self.frame else QSize(1, 1)

    def _to_screen(self) -> QTransform:
        """From the frame's pixels to the widget's. Mirroring happens here and nowhere else."""
        frame = QSizeF(self._frame_size())
        scale = min(self.width() / frame.width(), self.height() / frame.height())
        transform = QTransform.fromTranslate(self.width() / 2, self.height() / 2)
        transform.scale(-scale if self._mirrored else scale, scale)
        return transform.translate(-frame.width() / 2, -frame.height() / 2)

    def _in_frame(self, event: QMouseEvent) -> QPointF:
        return self._to_screen().inverted()[0].map(event.position())

    def _drag_from(self, event: QMouseEvent) -> RegionDrag | None:
        if not self.has_region:
            return None
        reach = em(self) / self._to_screen().m22()
        return RegionDrag.starting(self.region, self._frame_size(), self._in_frame(event), reach)

    def _timer(self, milliseconds: int) -> QTimer:
        timer = QTimer(self)
        timer.setSingleShot(True)
        timer.setInterval(milliseconds)
        timer.timeout.connect(self.update)
        return timer
