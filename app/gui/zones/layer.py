"""The zones over the preview, and the mouse and keys on them."""

import contextlib
import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PyQt6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from ....core.boxes import areas
from ....core.errors import UsageError
from ....core.pictures.zone import Points, Zone, as_points, rectangle
from ....core.project.contents import Contents
from ....core.results import Result
from ....core.text import counted
from ...session import events, zone_commands
from ..boxes.painting import draw_footer
from ..bridge import Bridge
from ..overlay import WHITE
from ..parts import take_key
from ..preview import Preview
from ..theme import em
from . import painting
from .dialog import ZoneDialog
from .dragging import ZoneDrag, between, is_on_outline, nearest_corner

Shape = Literal["rectangle", "polygon"]

STEP = 0.005
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_HOW_TO_DRAW = {
    "rectangle": "Drag around the place to watch. Esc cancels",
    "polygon": "Click each corner, and then the first one again. Esc cancels",
}


class ZoneLayer(QObject):
    changed = pyqtSignal()
    """The zones, or which of them are selected."""

    def __init__(self, preview: Preview, bridge: Bridge, mention: Callable[[str], None]) -> None:
        super().__init__(preview)
        self.zones: tuple[Zone, ...] = ()
        self._preview, self._bridge, self._mention = preview, bridge, mention
        self._contents, self._around_objects, self._applies = Contents(), False, False
        self._result: Result | None = None
        self._selected: set[str] = set()
        self._focus: str | None = None
        """The first of them."""
        self._shape: Shape | None = None
        self._corners: list[np.ndarray] = []
        """Of the shape that is being drawn."""
        self._pointer = np.zeros(2)
        self._drag: ZoneDrag | None = None
        self._nudging = object()
        preview.zones = self
        preview.installEventFilter(self)

    @property
    def selected(self) -> list[Zone]:
        return [zone for zone in self.zones if zone.name in self._selected]

    @property
    def replaces_region(self) -> bool:
        return bool(self.zones or self._shape) and not self._around_objects

    @property
    def to_teach(self) -> list[Zone]:
        """A project's only zone need not be selected."""
        return list(self.zones) if len(self.zones) == 1 else self.selected

    @property
    def caption(self) -> str | None:
        if self._shape:
            return _HOW_TO_DRAW[self._shape]
        if not self.replaces_region or sum(bool(entry.shots) for entry in self._contents.classes) > 1:
            return None
        if not (zones := self.to_teach):
            return "Click a zone, and press 1 or 2 to teach what it shows"
        names = f"“{zones[0].name}” shows" if len(zones) == 1 else "these zones show"
        return f"Press 1 or 2 to teach what {names}. Double-click to name a zone"

    def focused(self, event: events.Event) -> events.Event:
        """For the parts of the window that show one answer: that of the first zone selected, or of the first."""
        if isinstance(event, events.Answer) and (answers := event.result.zones) and self.replaces_region:
            return replace(event, result=answers.get(self._focus or "") or next(iter(answers.values())))
        return event

    def handle(self, event: events.Event) -> None:
        match event:
            case events.ProjectOpened(task=task):
                self._applies, self._around_objects = task.has_states, task.form.counts_objects
                self.zones, self._result, self._shape, self._drag = (), None, None, None
                self.select(())
            case events.ContentsChanged(contents):
                self._contents = contents
                if not self._drag:
                    self._show(contents.zones if self._applies else ())
            case events.Answer(result, held=None):
                self._result = result
            case events.Notice(error=True) if self._applies and not self._drag:
                self._show(self._contents.zones)  # A change is shown ahead of the project's word, and may be refused.
            case events.SourceState():
                self._result = None

    def select(self, names: Iterable[str]) -> None:
        self._selected, self._nudging = set(names), object()
        if self._selected:
            self._preview.setFocus()
        self._show(self.zones)

    def select_next(self, step: int) -> None:
        if self.zones:
            at = self.zones.index(self.selected[0]) + step if self.selected else min(step, 0)
            self.select([self.zones[at % len(self.zones)].name])

    def start(self, shape: Shape) -> None:
        if not self._preview.shows_source:
            return self._mention("A zone is drawn on the picture of a camera, a video or a folder.")
        self._shape, self._corners = shape, []
        self._preview.setFocus()
        self.select(())

    def finish(self) -> bool:
        """What Enter does. With no corner placed, the zone goes in the middle. Returns whether one was being drawn."""
        if drawing := self._shape is not None:
            self._add(self._sketch(with_pointer=False) if self._corners else rectangle((0.4, 0.4, 0.6, 0.6)))
        return drawing

    def dismiss(self) -> bool:
        """Returns whether there was something to let go of."""
        if busy := bool(self._shape or self._selected):
            self._shape, self._drag, self.zones = None, None, self._contents.zones
            self.select(())
        return busy

    def edit(self) -> None:
        if zones := self.selected:
            names = [zone.name for zone in zones]
            submit = self._bridge.submit
            dialog = ZoneDialog(
                self._preview, zones, self._contents, lambda new: submit(zone_commands.change_zones, names, new)
            )
            dialog.accepted.connect(lambda: self.select([*names, dialog.name.text().strip()]))
            dialog.open()

    def remove(self) -> None:
        if names := [zone.name for zone in self.selected]:
            self._bridge.submit(zone_commands.remove_zones, names)
            self._mention(f"Removed {counted(len(names), 'zone')}, and kept the shots. Edit > Undo takes that back.")

    def paint(self, painter: QPainter, area: QRectF, unit: float) -> None:
        to_screen, result = self._preview.shares_to_screen(), self._result
        outlines = dict(zip(result.zones, result.shapes.outlines, strict=False)) if result else {}
        looks = {zone: (zone.name, WHITE) for zone in self.zones}
        looks |= {zone: (said.caption, QColor(said.colour)) for zone in self.zones if (said := outlines.get(zone.name))}
        for zone, (_, colour) in looks.items():
            painting.draw_zone(painter, painting.on_screen(zone.points, to_screen), colour, unit)
        for zone, (caption, colour) in looks.items():  # Afterwards, so that no neighbour's outline crosses them out.
            painting.draw_caption(painter, painting.on_screen(zone.points, to_screen), caption, colour, unit)
        for zone in self.selected:
            painting.draw_selected(painter, painting.on_screen(zone.points, to_screen), unit)
        if self._shape and self._corners:
            painting.draw_zone(painter, polygon := painting.on_screen(self._sketch(), to_screen), WHITE, unit)
            painting.draw_selected(painter, polygon, unit)
        if result and result.zones and self.replaces_region and self._contents.shot_ids:
            draw_footer(painter, area, [result.prediction.summary], 2.4 if self._preview.presenting else 1.3, unit)

    def eventFilter(self, a0: QObject | None, a1: QEvent | None) -> bool:
        if not ((self.zones or self._shape or self._selected) and self._preview.shows_source):
            return False
        if isinstance(a1, QMouseEvent):
            return self._mouse(a1)
        return take_key(a1, self._action_of)

    def _action_of(self, event: QKeyEvent) -> Callable[[], object] | None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return None
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            # The selection outlives its zones, so that a second Delete does not take a class.
            return self._take_back_corner if self._shape else self.remove if self._selected else None
        if event.key() in _ARROWS and len(self.selected) == 1:
            step = np.multiply(_ARROWS[Qt.Key(event.key())], [np.sign(self._preview.shares_to_screen().m11()), 1])
            resizes = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            return partial(self._nudge, step * STEP * (4 if event.isAutoRepeat() else 1), resizes)
        return None

    def _take_back_corner(self) -> None:
        del self._corners[-1:]
        self._preview.update()

    def _nudge(self, step: np.ndarray, resizes: bool) -> None:
        (zone,) = self.selected
        drag = ZoneDrag(zone, np.zeros(2), int(np.sum(zone.points, axis=1).argmax()) if resizes else None)
        self._store(self._follow(drag, step), self._nudging)

    def _mouse(self, event: QMouseEvent) -> bool:
        self._pointer, kind = self._shares(event.position()), event.type()
        left = event.button() == Qt.MouseButton.LeftButton
        if self._shape:
            self._draw(kind if left else QEvent.Type.MouseMove)
        elif drag := self._drag:
            far = np.abs((self._pointer - drag.start) / self._reach()).max() > 0.5
            zone = self._follow(drag, self._pointer if far else drag.start)
            if kind == QEvent.Type.MouseButtonRelease:
                self._drag = None
                self._store(zone, object())
        elif kind == QEvent.Type.MouseButtonDblClick and left and self._grip():
            self.edit()
        elif kind == QEvent.Type.MouseButtonPress and left:
            return self._press(adding=bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))
        elif event.buttons() or kind != QEvent.Type.MouseMove or not (grip := self._grip()):
            return False
        else:
            self._preview.setCursor(Qt.CursorShape.SizeAllCursor if grip.corner is None else Qt.CursorShape.CrossCursor)
        return True

    def _press(self, *, adding: bool) -> bool:
        if not (grip := self._grip()):
            self.select(self._selected if adding else ())
        elif adding:
            self.select(self._selected ^ {grip.zone.name})
        else:
            self.select(self._selected if grip.zone.name in self._selected else [grip.zone.name])
            self._drag = grip
        return grip is not None

    def _grip(self) -> ZoneDrag | None:
        """Where objects are found, a drag inside a zone draws a box, so there a zone is held by its outline."""
        point, reach = self._pointer, self._reach()
        for zone in self.selected:
            if (corner := nearest_corner(zone.points, point, reach)) is not None:
                return ZoneDrag(zone, point, corner)
        under = [
            zone
            for zone in self.zones
            if (is_on_outline(zone, point, reach) if self._around_objects else zone.contains(*point))
        ]
        return ZoneDrag(min(under, key=lambda zone: float(areas(np.array(zone.corners)))), point) if under else None

    def _draw(self, kind: QEvent.Type) -> None:
        corners, point = self._corners, self._pointer.clip(0, 1)
        self._preview.setCursor(Qt.CursorShape.CrossCursor)
        self._preview.update()
        near = nearest_corner(as_points(np.array(corners)), point, self._reach()) if corners else None
        if self._shape == "rectangle" and corners:
            if kind == QEvent.Type.MouseButtonRelease and near is None:
                self._add(self._sketch())
        elif kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            if near is None:
                corners.append(point)
            elif len(corners) > 2:
                self._add(self._sketch(with_pointer=False))

    def _sketch(self, *, with_pointer: bool = True) -> Points:
        if self._shape == "rectangle":
            return between(self._corners[0], self._pointer)
        return as_points(np.array(self._corners + [self._pointer.clip(0, 1)] * with_pointer))

    def _add(self, points: Points) -> None:
        taken = {zone.name for zone in self.zones}
        name = next(name for number in itertools.count(1) if (name := f"Zone {number}") not in taken)
        try:
            zone = Zone(name, points)
        except UsageError as error:
            self._corners = []
            return self._mention(str(error))
        self._shape, self.zones = None, (*self.zones, zone)
        self._bridge.submit(zone_commands.add_zone, zone)
        self.select([name])

    def _follow(self, drag: ZoneDrag, point: np.ndarray) -> Zone:
        """The zone keeps its last shape while the new one is too thin."""
        zones = {zone.name: zone for zone in self.zones}
        with contextlib.suppress(UsageError):
            zones[drag.zone.name] = replace(drag.zone, points=drag.points_at(point))
        self._show(tuple(zones.values()))
        return zones[drag.zone.name]

    def _store(self, zone: Zone, gesture: object) -> None:
        self._bridge.submit(zone_commands.change_zones, [zone.name], {"points": zone.points}, gesture)

    def _show(self, zones: tuple[Zone, ...]) -> None:
        self.zones = zones
        if (focus := next((zone.name for zone in self.selected), None)) != self._focus:
            self._focus = focus
            self._bridge.submit(zone_commands.focus_zone, focus)
        self.changed.emit()
        self._preview.update()

    def _shares(self, position: QPointF) -> np.ndarray:
        point = self._preview.shares_to_screen().inverted()[0].map(position)
        return np.array([point.x(), point.y()])

    def _reach(self) -> np.ndarray:
        """Of the mouse, as shares of the frame's width and height."""
        to_screen = self._preview.shares_to_screen()
        return em(self._preview, 0.5) / np.abs([to_screen.m11(), to_screen.m22()])
