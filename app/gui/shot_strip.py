"""One class's thumbnails, which can be selected and dragged to another class."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace

from PyQt6.QtCore import QItemSelectionModel, QMimeData, QModelIndex, QRectF, QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QDrag, QPainter, QPen, QPixmap, QPixmapCache
from PyQt6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ...core.errors import PictureError
from ...core.pictures.clip import Clip
from ...core.project.contents import Shot
from .theme import em

SHOTS_MIME_TYPE = "application/x-fewcam-shots"
_SHOT, _CLIP = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
PLAY_MS = 100
LOOP_PAUSE_SECONDS = 0.5


class ShotStrip(QListWidget):
    """Newest first. A thumbnail is decoded only when it scrolls into view."""

    opened = pyqtSignal(int)

    def __init__(self, plays: bool = False) -> None:
        """It `plays` thumbnails that are clips, round and round."""
        super().__init__()
        self._player = QTimer(self)
        if plays and (viewport := self.viewport()):
            self._player.timeout.connect(viewport.update)
            self._player.start(PLAY_MS)
        self._shots: Sequence[Shot] = ()
        self._side = em(self, 3.2)
        self.setObjectName("shots")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setItemDelegate(_Thumbnails(self._side, self))
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListWidget.DragDropMode.DragOnly)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(self._side + em(self, 0.8))
        self.itemActivated.connect(lambda item: self.opened.emit(item.data(_SHOT).id))

    @property
    def selected(self) -> list[int]:
        return [item.data(_SHOT).id for item in self.selectedItems()]

    def show_shots(self, shots: Sequence[Shot]) -> None:
        if shots[: len(self._shots)] != self._shots:
            self.clear()
        for at, shot in enumerate(shots[self.count() :], self.count() + 1):
            item = QListWidgetItem()
            item.setData(_SHOT, shot)
            with contextlib.suppress(PictureError):
                item.setData(_CLIP, self._player.isActive() and Clip.of_data(shot.thumbnail))
            item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{'Adopted shot' if shot.adopted else 'Shot'} {at}")
            self.insertItem(0, item)
        self._shots = shots

    def select(self, shot: int) -> None:
        """That shot alone, or none if it is not here."""
        self.clearSelection()
        for row, each in enumerate(reversed(self._shots)):
            if each.id == shot:
                self.setCurrentRow(row, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        if items := self.selectedItems():
            data, drag = QMimeData(), QDrag(self)
            data.setData(SHOTS_MIME_TYPE, b"")  # What is dragged is the source's selection.
            drag.setMimeData(data)
            drag.setPixmap(thumbnail(items[0].data(_SHOT)).scaled(self._side, self._side))
            drag.exec(Qt.DropAction.MoveAction)


class _Thumbnails(QStyledItemDelegate):
    def __init__(self, side: int, parent: ShotStrip) -> None:
        super().__init__(parent)
        self._side = side

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        return QSize(self._side + self._side // 12, self._side)

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        if painter is None:
            return
        box, shot = QRectF(option.rect.x(), option.rect.y(), self._side, self._side), index.data(_SHOT)
        if clip := index.data(_CLIP):
            now = time.monotonic() % (clip.seconds + LOOP_PAUSE_SECONDS)
            shot = replace(shot, thumbnail=clip.jpegs[clip.index_at(now)])
        pixmap = thumbnail(shot)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawPixmap(box, pixmap, QRectF(pixmap.rect()))
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            selected = option.state & QStyle.StateFlag.State_Selected
            width = self._side / (12 if selected else 24)
            pen = QPen(option.palette.highlight(), width, Qt.PenStyle.SolidLine if selected else Qt.PenStyle.DotLine)
            pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
            painter.setPen(pen)
            painter.drawRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2))
        painter.restore()


def thumbnail(shot: Shot) -> QPixmap:
    key = f"shot {hash(shot)}"
    pixmap = QPixmapCache.find(key)
    if pixmap is None or pixmap.isNull():
        pixmap = QPixmap()
        pixmap.loadFromData(shot.thumbnail, "JPEG")
        QPixmapCache.insert(key, pixmap)
    return pixmap
