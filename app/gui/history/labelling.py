"""A dialog in which a class's key labels what is selected."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from PyQt6.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt6.QtGui import QAction, QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QComboBox, QDialog, QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ....core.project.contents import Contents
from ...session import commands, events
from ..bridge import Bridge
from ..capture_keys import number_of
from ..key_repeats import KeyRepeats
from ..parts import Label, button, key_of, menu_text
from ..theme import em

_COLUMNS = 5


class LabellingDialog(QDialog):
    """`label` is told the class's number, or a name that was typed. `labels` is the widget with their buttons."""

    _answered = pyqtSignal(object, object)

    def __init__(self, owner: QWidget, bridge: Bridge, title: str, view: QWidget) -> None:
        """The keys work while `view` has the focus."""
        super().__init__(owner)
        self.setWindowTitle(title)
        self.bridge, self.contents, self._owner, self._view = bridge, Contents(), owner, view
        self.labels, self.other, self.trouble = QWidget(), QComboBox(), Label(role="warning", wrap=True)
        self.tools, self._grid, self._repeats = QHBoxLayout(), QGridLayout(), KeyRepeats()
        self._undo = self.tool("Undo", partial(bridge.submit, commands.undo))
        self._answered.connect(lambda then, result: then(result), Qt.ConnectionType.QueuedConnection)  # pyright: ignore
        self.other.setEditable(True)
        self.other.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.other.setAccessibleName("Another class")
        self.other.setMinimumWidth(em(self, 12))
        if field := self.other.lineEdit():
            field.setPlaceholderText("Type another class")
            field.returnPressed.connect(self._label_by_name)
        row = QHBoxLayout(self.labels)
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(self._grid)
        row.addStretch()
        row.addWidget(self.other, alignment=Qt.AlignmentFlag.AlignTop)
        self.trouble.hide()
        view.installEventFilter(self)
        for command, keys in (
            (commands.undo, QKeySequence.StandardKey.Undo),
            (commands.redo, QKeySequence.StandardKey.Redo),
        ):
            self.addAction(action := QAction(self))
            action.setShortcuts(keys)
            action.triggered.connect(lambda _, command=command: bridge.submit(command))

    def label(self, target: int | str | None) -> None:
        raise NotImplementedError

    def browse(self) -> None:
        self.resize(self._owner.size() * 0.9)
        self.trouble.hide()
        self._view.setFocus()
        self.open()

    def handle(self, event: events.Event) -> None:
        match event:
            case events.ContentsChanged(contents):
                before, self.contents = self.contents, contents
                self._undo.setEnabled(bool(contents.undo))
                if _names(before) != _names(contents):
                    self._show_classes(_names(contents))
            case events.Notice(text, error=True) if self.isVisible():  # The window's own notice lies behind.
                self.trouble.setText(text)
                self.trouble.show()

    def when_done(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        """`then` gets the result, on the GUI thread."""
        future.add_done_callback(lambda _: future.exception() or self._answered.emit(then, future.result()))

    def tool(self, text: str, run: Callable[[], object] | None) -> QPushButton:
        self.tools.addWidget(tool := button(text, run))
        tool.setAutoDefault(False)
        return tool

    def lay_out(self, *rows: QWidget | QHBoxLayout) -> None:
        """Above the classes. The last gets the room that is left."""
        self.tool("Close", self.reject)
        whole = QVBoxLayout(self)
        for row in (self.trouble, *rows):
            (whole.addWidget if isinstance(row, QWidget) else whole.addLayout)(row, int(row is rows[-1]))  # pyright: ignore
        whole.addWidget(self.labels)

    def eventFilter(self, a0: QObject | None, a1: QEvent | None) -> bool:
        if not isinstance(a1, QKeyEvent) or a1.type() == QEvent.Type.ShortcutOverride:
            return False
        if a1.type() == QEvent.Type.KeyRelease:
            self._repeats.note_release(a1)
            return False
        is_repeat, run = self._repeats.is_repeat(a1), self.use_of(a1)
        if run and not is_repeat:  # A held key must not label groups that the user has not seen.
            run()
        return bool(run)

    def use_of(self, key: QKeyEvent) -> Callable[[], object] | None:
        if key.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            return partial(self.label, None)
        return partial(self.label, number) if (number := number_of(key)) else None

    def _label_by_name(self) -> None:
        if name := self.other.currentText().strip():
            self.label(name)
        self.other.setCurrentIndex(-1)
        self.other.clearEditText()
        self._view.setFocus()

    def _show_classes(self, names: dict[int, str]) -> None:
        for old in self.labels.findChildren(QPushButton):
            old.hide()
            old.deleteLater()
        for at, number in enumerate(filter(key_of, names)):
            name = self.fontMetrics().elidedText(names[number], Qt.TextElideMode.ElideRight, em(self, 8))
            choice = button(
                f"{key_of(number)}  {menu_text(name)}", partial(self.label, number), f"Label {names[number]}"
            )
            choice.setAutoDefault(False)
            self._grid.addWidget(choice, *divmod(at, _COLUMNS))
        self.other.clear()
        self.other.addItems(names.values())
        self.other.setCurrentIndex(-1)


def _names(contents: Contents) -> dict[int, str]:
    return {entry.number: entry.name for entry in contents.classes}
