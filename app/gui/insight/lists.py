"""The pane's lists."""

from collections.abc import Iterable

from PyQt6.QtCore import QEvent, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QIcon, QKeyEvent
from PyQt6.QtWidgets import QListWidget, QListWidgetItem

from ....core.project.contents import Shot
from ...session import events
from ..shot_strip import thumbnail
from ..theme import em

_SHOT = Qt.ItemDataRole.UserRole
_CTRL = Qt.KeyboardModifier.ControlModifier


class PaneList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setObjectName("shots")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def event(self, e: QEvent | None) -> bool:
        arrow = isinstance(e, QKeyEvent) and e.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not e.modifiers() & _CTRL
        if e and arrow and e.type() == QEvent.Type.ShortcutOverride:
            e.accept()  # Otherwise the window would select another class.
            return True
        return super().event(e)


class ShotList(PaneList):
    """Shots, each with a few words."""

    picked = pyqtSignal(int)
    """A shot's id."""
    confirmed = pyqtSignal()
    """Enter was pressed."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._shots: dict[int, Shot] = {}
        self._entries: list[tuple[int, str]] = []
        self.setIconSize(QSize(em(self, 2.6), em(self, 2.6)))
        self.setSpacing(em(self, 0.1))
        for signal in (self.currentItemChanged, self.itemClicked):
            signal.connect(lambda item, *_: item and self.picked.emit(item.data(_SHOT)))

    @property
    def current_shot(self) -> int | None:
        return item.data(_SHOT) if (item := self.currentItem()) else None

    def keyPressEvent(self, e: QKeyEvent | None) -> None:
        if e and e.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not e.isAutoRepeat():
            self.confirmed.emit()
        else:
            super().keyPressEvent(e)

    def drop(self, shot: int) -> None:
        self.show_shots(entry for entry in self._entries if entry[0] != shot)

    def handle(self, event: events.Event) -> None:
        if isinstance(event, events.ContentsChanged):
            self._shots = {shot.id: shot for entry in event.contents.classes for shot in entry.every_shot}
            self.show_shots(self._entries)

    def show_shots(self, entries: Iterable[tuple[int, str]]) -> None:
        """Shots that have been removed in the meantime are left out."""
        self._entries = list(entries)
        self.blockSignals(True)
        self.clear()
        for shot, text in self._entries:
            if shot in self._shots:
                item = QListWidgetItem(QIcon(thumbnail(self._shots[shot])), text, self)
                item.setData(_SHOT, shot)
        self.blockSignals(False)
