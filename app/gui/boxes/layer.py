"""The box editor's layer over the preview, and the mouse and keys on it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PyQt6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter
from PyQt6.QtWidgets import QMenu

from ....core.boxes import Box, Corners, areas, as_corners, clipped
from ....core.project.contents import Contents
from ....core.project.file import SceneDraft
from ...session import commands, events
from ..bridge import Bridge
from ..overlay import WHITE
from ..parts import menu_text, take_key
from ..preview import Preview
from ..theme import class_colour, em
from . import painting
from .editor import UNNAMED, BoxEditor, Place

STEP = 0.005
RULE = "Hatched places look like your objects, so they are left out. The rest is taught as background."
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_REJECTED = QColor("#c9d0da")


@dataclass(frozen=True)
class _Drag:
    start: np.ndarray
    corners: np.ndarray
    grip: np.ndarray
    """Which of the four coordinates follow the mouse."""
    new: bool = False
    clicked: Place | None = None
    """What is selected if the mouse does not move."""


class BoxLayer(QObject):
    pause_wanted = pyqtSignal(bool)

    def __init__(self, preview: Preview, bridge: Bridge) -> None:
        super().__init__(preview)
        self.editor, self.active = BoxEditor(bridge), False
        self.line: Corners | None = None
        self._preview, self._bridge, self._contents = preview, bridge, Contents()
        self._drag: _Drag | None = None
        self._drawing_line = False
        self.editor.changed.connect(self._show)
        preview.installEventFilter(self)

    def handle(self, event: events.Event) -> None:
        self.editor.handle(event)
        match event:
            case events.ProjectOpened(task=task):
                self.editor.close()
                self.active, self.line, self._drawing_line = task.rules.boxes, None, False
                self._preview.layer = self if self.active else None
            case events.ContentsChanged(contents):
                self._contents = contents
            case events.LineChosen(line):
                self.line = line
            case events.SceneOpened(draft):
                self.editor.open(draft, [])
                self.pause_wanted.emit(True)
                self._preview.setFocus()

    @property
    def caption(self) -> str | None:
        if self._drawing_line:
            return "Drag a line across the objects' way"
        return self.editor.hint if self.editor.frame else None

    def set_paused(self, paused: bool) -> None:
        frame, region = self._preview.frame, self._preview.region
        if not paused:
            self.editor.go_on()
        elif self.active and frame and not self.editor.frame:
            start, end = frame.placed(np.array([[0.0, 0], [1, 1]]), region)
            live = (
                (found.number, (np.reshape(frame.shares_of(found.box), (2, 2)) - start) / (end - start))
                for found in self._preview.prediction.objects or ()
            )
            found = [Box(number, corners) for number, shares in live if (corners := clipped(shares))]
            self.editor.open(SceneDraft(frame.within(region)), [*found])

    def freeze(self) -> bool:
        """Returns whether there is a picture to draw on."""
        self.pause_wanted.emit(True)
        self.set_paused(True)
        self._preview.setFocus()
        return self.editor.frame is not None

    def new_box(self) -> None:
        if self.freeze():
            self.editor.select(Box(UNNAMED, (0.4, 0.4, 0.6, 0.6)))

    def start_line(self) -> None:
        self.pause_wanted.emit(False)
        self._drawing_line = True
        self._preview.update()

    def dismiss(self) -> bool:
        """Returns whether there was something to let go of."""
        busy = self._drawing_line or self.editor.selected is not None
        self._drawing_line = False
        self.editor.select(None)
        return busy

    def paint(self, painter: QPainter, area: QRectF, unit: float) -> None:
        editor, to_screen = self.editor, self._preview.shares_to_screen()
        if not editor.frame:
            if self._drawing_line and self._drag and self.line:
                painting.draw_line(painter, self.line, to_screen, unit)
            return
        if editor.left_out is not None:
            painting.draw_hatching(painter, editor.left_out, to_screen)
        names = {entry.number: entry.name for entry in self._contents.classes} | {None: "not this", UNNAMED: ""}
        for place in dict.fromkeys([*editor.proposals, *editor.boxes, *filter(None, [editor.selected])]):
            colour = class_colour(place.label) if place.label else _REJECTED if place.label is None else WHITE
            text, box = names.get(place.label, f"Class {place.label}"), painting.on_screen(place.corners, to_screen)
            taught = place in editor.boxes
            painting.draw_object(painter, box, text if taught else f"{text}?", colour, unit, dashed=not taught)
            if place == editor.selected:
                painting.draw_handles(painter, box, unit)
        if editor.boxes:
            hatched = editor.left_out is not None and editor.left_out.any()
            painting.draw_footer(
                painter, area, [RULE if hatched else "Everything outside the boxes is taught as background."], 0.8, unit
            )

    def eventFilter(self, a0: QObject | None, a1: QEvent | None) -> bool:
        if not (self.active and self._preview.frame):
            return False
        if isinstance(a1, QMouseEvent):
            return self._mouse(a1)
        if isinstance(a1, QContextMenuEvent):
            return self._offer_corrections(a1)
        return take_key(a1, self._action_of)

    def _show(self) -> None:
        self._preview.set_frozen(self.editor.frame)

    def _action_of(self, event: QKeyEvent) -> Callable[[], None] | None:
        editor, shift = self.editor, event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if not editor.frame or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return None
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            return editor.remove
        if editor.selected and event.key() in _ARROWS:
            step = np.multiply(_ARROWS[Qt.Key(event.key())], [np.sign(self._preview.shares_to_screen().m11()), 1])
            step *= STEP * (4 if event.isAutoRepeat() else 1)
            moved = np.add(editor.selected.corners, [*step * (not shift), *step])
            return partial(editor.reshape, moved) if shift or 0 <= moved.min() <= moved.max() <= 1 else lambda: None
        return None

    def _mouse(self, event: QMouseEvent) -> bool:
        pressed = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
        if pressed and event.button() == Qt.MouseButton.LeftButton:
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                return False  # It moves the region.
            self._press(event.position())
        elif not (drag := self._drag):
            moves = self.editor.frame and self._held_at(self._shares(event.position()))
            self._preview.setCursor(Qt.CursorShape.SizeAllCursor if moves else Qt.CursorShape.CrossCursor)
            return not event.buttons() and event.type() == QEvent.Type.MouseMove
        else:
            ended, moved = event.type() == QEvent.Type.MouseButtonRelease, self._shares(event.position()) - drag.start
            corners = drag.corners + np.tile(moved, 2) * drag.grip
            far = np.abs(moved * self._scale()).max() > em(self._preview, 0.3)
            self._drag = None if ended else drag
            if self._drawing_line:
                self.line, self._drawing_line = as_corners(corners.clip(0, 1)) if far else None, not (ended and far)
                if ended:
                    self._bridge.submit(commands.choose_line, self.line)
                self._preview.update()
            elif drag.new:
                self.editor.select(Box(UNNAMED, inside) if far and (inside := clipped(corners)) else drag.clicked)
            else:
                self.editor.reshape(corners if far else drag.corners, store=ended)
        return True

    def _press(self, position: QPointF) -> None:
        """On the selected box's edge a drag resizes, where a box can be held it moves, and elsewhere it draws."""
        if not self._drawing_line and not self.freeze():
            return
        point, selected = self._shares(position), self.editor.selected
        self._drag = _Drag(point, np.tile(point, 2), np.array([0, 0, 1, 1]), True, self._place_at(point))
        if self._drawing_line:
            return
        reach = em(self._preview, 0.5) / self._scale()
        near = (
            selected and (np.subtract(selected.corners, np.tile(point, 2)) * [1, 1, -1, -1] < np.tile(reach, 2)).all()
        )
        edges = (
            np.abs(np.subtract(selected.corners, np.tile(point, 2))) < np.tile(reach, 2)
            if selected and near
            else np.zeros(4, bool)
        )
        if place := selected if edges.any() else self._held_at(point):
            self.editor.select(place)
            self._drag = _Drag(point, np.array(place.corners), edges if edges.any() else np.ones(4))

    def _held_at(self, point: np.ndarray) -> Place | None:
        """A proposal is held only by its middle until it is selected, so that a better box can be drawn over it."""
        place = self._place_at(point)
        if not place or place == self.editor.selected or place in self.editor.boxes:
            return place
        start, end = np.reshape(place.corners, (2, 2))
        return place if (np.abs(point - (start + end) / 2) < (end - start) / 4).all() else None

    def _place_at(self, point: np.ndarray) -> Place | None:
        places = [*self.editor.boxes, *self.editor.proposals, *filter(None, [self.editor.selected])]
        under = [place for place in places if (place.corners[:2] <= point).all() and (point <= place.corners[2:]).all()]
        return min(under, key=lambda place: float(areas(np.array(place.corners))), default=None)

    def _offer_corrections(self, event: QContextMenuEvent) -> bool:
        """One step from a live box to its right name. The picture goes on afterwards, if it was live."""
        was_live = self.editor.frame is None
        if not self.freeze() or not (place := self._place_at(self._shares(QPointF(event.pos())))):
            self.pause_wanted.emit(not was_live)
            return False
        self.editor.select(place)

        def correct(number: int | None) -> None:
            self.editor.name(number)
            self.pause_wanted.emit(not was_live)

        menu = QMenu(self._preview)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for entry in self._contents.classes:
            menu.addAction(menu_text(entry.name), partial(correct, entry.number))
        menu.addSeparator()
        menu.addAction("Not This", partial(correct, None))
        if not was_live:
            menu.addAction("Remove", self.editor.remove)
        menu.popup(event.globalPos())
        return True

    def _shares(self, position: QPointF) -> np.ndarray:
        point = self._preview.shares_to_screen().inverted()[0].map(position)
        return np.array([point.x(), point.y()])

    def _scale(self) -> np.ndarray:
        return np.abs([self._preview.shares_to_screen().m11(), self._preview.shares_to_screen().m22()])
