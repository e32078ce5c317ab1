"""Every shot, large, to move or remove several at once."""

from functools import partial
from typing import Any

from PyQt6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt, QTimer
from PyQt6.QtGui import QAction, QIcon, QImage, QKeySequence, QPixmap, QPixmapCache
from PyQt6.QtWidgets import QComboBox, QDialog, QHBoxLayout, QListView, QMenu, QVBoxLayout, QWidget

from ...core.arrays import Picture
from ...core.project.contents import Contents, Shot, TaughtClass
from ...core.text import counted
from ..session import commands, events
from .bridge import Bridge
from .parts import Label, button, menu_text
from .shot_strip import thumbnail
from .theme import em

_SMOOTH = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation


class _Shots(QAbstractListModel):
    """A shot shows its thumbnail until its picture has been read, which happens only once it scrolls into view."""

    def __init__(self, bridge: Bridge, side: int) -> None:
        super().__init__()
        self.rows: list[tuple[TaughtClass, Shot]] = []
        self._bridge, self._side = bridge, side
        self._asked: set[int] = set()
        self._wanted: list[int] = []

    def show(self, classes: list[TaughtClass]) -> None:
        self.beginResetModel()
        self.rows = [(entry, shot) for entry in classes for shot in entry.every_shot]
        self._asked.clear()
        self.endResetModel()

    def take(self, shot: int, picture: Picture) -> None:
        height, width = picture.shape[:2]
        image = QImage(picture.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
        QPixmapCache.insert(self._key(shot), QPixmap.fromImage(image.scaled(self._side, self._side, *_SMOOTH)))
        self._asked.discard(shot)

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return len(self.rows)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry, shot = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{entry.name} (adopted)" if shot.adopted else entry.name
        if role == Qt.ItemDataRole.SizeHintRole:
            return QSize(self._side * 21 // 20, self._side * 23 // 20)
        if role != Qt.ItemDataRole.DecorationRole:
            return None
        if (picture := QPixmapCache.find(self._key(shot.id))) is not None and not picture.isNull():
            return QIcon(picture)
        if shot.id not in self._asked:
            self._asked.add(shot.id)
            self._wanted.append(shot.id)
            QTimer.singleShot(0, self._ask)
        return QIcon(thumbnail(shot).scaled(self._side, self._side, *_SMOOTH))

    def _ask(self) -> None:
        wanted, self._wanted = self._wanted, []
        if wanted:
            self._bridge.submit(commands.read_pictures, wanted, self._side)

    def _key(self, shot: int) -> str:
        return f"picture {id(self._bridge)} {self._bridge.project_id} {shot}"


class Gallery(QDialog):
    def __init__(self, owner: QWidget, bridge: Bridge) -> None:
        super().__init__(owner)
        self._owner, self._bridge, self._contents = owner, bridge, Contents()
        self._shots = _Shots(bridge, em(self, 11))
        self.view, self.filter, self.count = QListView(), QComboBox(), Label(role="muted")
        self.destinations = QMenu(self)
        self._move, self._remove = button("Move To"), button("Remove", self._remove_selected)
        self._move.setMenu(self.destinations)
        self._lay_out()
        self.filter.activated.connect(self._fill)
        self.view.activated.connect(self._open_scene)
        if selection := self.view.selectionModel():
            selection.selectionChanged.connect(self._follow_selection)
        for run, keys in (
            (self._remove_selected, [QKeySequence("Delete"), QKeySequence("Ctrl+Backspace")]),
            (partial(bridge.submit, commands.undo), QKeySequence.keyBindings(QKeySequence.StandardKey.Undo)),
        ):
            self.addAction(action := QAction(self))
            action.setShortcuts(keys)
            action.triggered.connect(lambda _, run=run: run())

    @property
    def selected(self) -> list[int]:
        return [self._shots.rows[index.row()][1].id for index in self.view.selectedIndexes()]

    def browse(self) -> None:
        self.resize(self._owner.size() * 0.9)
        self._fill()
        self.view.setFocus()
        self.open()

    def handle(self, event: events.Event) -> None:
        match event:
            case events.ContentsChanged(contents):
                before, self._contents = self._contents, contents
                if self.isVisible() and before.classes != contents.classes:
                    self._fill()
            case events.PicturesRead(pictures):
                for shot, picture in pictures.items():
                    self._shots.take(shot, picture)
                if viewport := self.view.viewport():
                    viewport.update()

    def _fill(self) -> None:
        chosen, classes = self.filter.currentData(), self._contents.classes
        self.filter.clear()
        self.filter.addItem("All classes")
        self.destinations.clear()
        for entry in classes:
            self.filter.addItem(entry.name, entry.number)
            self.destinations.addAction(menu_text(entry.name), partial(self._move_selected, entry.number))
        self.filter.setCurrentIndex(max(self.filter.findData(chosen), 0) if chosen else 0)
        bar = self.view.verticalScrollBar()
        scrolled = bar.value() if bar else 0
        shown = [entry for entry in classes if self.filter.currentData() in (None, entry.number)]
        if self._contents.scenes and self.filter.currentData() is None:  # Each once, and those of no class too.
            shown = [TaughtClass(0, counted(len(scene.boxes), "box"), (scene.shot,)) for scene in self._contents.scenes]
        self._shots.show(shown)
        self._move.setVisible(not self._contents.scenes)
        if bar:
            QTimer.singleShot(0, partial(bar.setValue, scrolled))  # The view has no length until it is laid out.
        self._follow_selection()

    def _follow_selection(self) -> None:
        selected = len(self.selected)
        hint = f"{selected} selected" if selected else "Ctrl, Shift or a drag selects several"
        self.count.setText(f"{counted(len(self._shots.rows), 'shot')} · {hint}")
        for widget in (self._move, self._remove):
            widget.setEnabled(bool(selected))

    def _open_scene(self, index: QModelIndex) -> None:
        if self._contents.scenes:
            self._bridge.submit(commands.open_scene, self._shots.rows[index.row()][1].id)
            self.reject()

    def _move_selected(self, number: int) -> None:
        self._bridge.submit(commands.move_shots, self.selected, number)

    def _remove_selected(self) -> None:
        self._bridge.submit(commands.remove_shots, self.selected)

    def _lay_out(self) -> None:
        self.setWindowTitle("All Shots")
        view, side = self.view, em(self, 11)
        view.setAccessibleName("Shots")
        view.setViewMode(QListView.ViewMode.IconMode)
        view.setMovement(QListView.Movement.Static)
        view.setResizeMode(QListView.ResizeMode.Adjust)
        view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        view.setSelectionRectVisible(True)
        view.setUniformItemSizes(True)
        view.setIconSize(QSize(side, side))
        view.setGridSize(QSize(side + em(self), side + em(self, 2)))
        view.setModel(self._shots)
        self.filter.setAccessibleName("Class to show")
        self.filter.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.filter.setMinimumContentsLength(16)
        top, whole = QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.filter)
        top.addWidget(self.count, 1)
        for widget in (self._move, self._remove, button("Close", self.reject)):
            widget.setAutoDefault(False)
            top.addWidget(widget)
        whole.addLayout(top)
        whole.addWidget(view)
