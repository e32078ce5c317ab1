"""A short list of shots, each with a few words."""

from collections.abc import Iterable

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QListWidget, QListWidgetItem

from ....core.project.contents import Shot
from ...live import events
from ..shot_strip import thumbnail
from ..theme import em

_SHOT = Qt.ItemDataRole.UserRole


class ShotList(QListWidget):
    picked = pyqtSignal(int)
    """A shot's id."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._shots: dict[int, Shot] = {}
        self.setAccessibleName(name)
        self.setObjectName("shots")
        self.setIconSize(QSize(em(self, 2.6), em(self, 2.6)))
        self.setSpacing(em(self, 0.1))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentItemChanged.connect(lambda item, _: item and self.picked.emit(item.data(_SHOT)))

    def handle(self, event: events.Event) -> None:
        if isinstance(event, events.ContentsChanged):
            self._shots = {shot.id: shot for entry in event.contents.classes for shot in entry.shots + entry.adopted}

    def show_shots(self, entries: Iterable[tuple[int, str]]) -> None:
        """Shots that have been removed in the meantime are left out."""
        self.blockSignals(True)
        self.clear()
        for shot, text in entries:
            if shot in self._shots:
                item = QListWidgetItem(QIcon(thumbnail(self._shots[shot])), text, self)
                item.setData(_SHOT, shot)
        self.blockSignals(False)
