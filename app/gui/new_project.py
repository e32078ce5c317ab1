"""Choosing what a new project is for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QDialog, QGridLayout, QWidget

from ... import assets
from ..session.kinds import KINDS
from .parts import Label, button
from .theme import em

COLUMNS = 4


def icon_of(kind: str) -> QIcon:
    return QIcon(str(Path(assets.__file__).with_name(f"task-{kind}.svg")))


class NewProjectDialog(QDialog):
    def __init__(self, owner: QWidget, chosen: Callable[[str], None]) -> None:
        super().__init__(owner)
        self._chosen = chosen
        self.setWindowTitle("New Project")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grid, side = QGridLayout(self), em(self, 10)
        grid.setSpacing(em(self, 0.7))
        grid.addWidget(Label("What should it do?", "strong"), 0, 0, 1, COLUMNS)
        for at, (kind, (title, meaning)) in enumerate(KINDS.items()):
            picture, choose = Label(), button(title, partial(self._choose, kind))
            picture.setPixmap(icon_of(kind).pixmap(side, side))
            choose.setAccessibleDescription(meaning)
            explanation = Label(meaning, "muted", wrap=True)
            explanation.setFixedWidth(side)
            for row, widget in enumerate((picture, choose, explanation), 1):
                grid.addWidget(widget, 3 * (at // COLUMNS) + row, at % COLUMNS, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(button("Cancel", self.reject), grid.rowCount(), COLUMNS - 1)

    def _choose(self, kind: str) -> None:
        self.accept()
        self._chosen(kind)
