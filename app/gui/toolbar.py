"""The common commands, for people who use neither keys nor menus."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMenu, QToolBar, QToolButton

Entry = tuple[str, QAction | QMenu]


class Toolbar(QToolBar):
    def __init__(self, *groups: list[Entry]) -> None:
        """Each button stands for a menu's entry, under a shorter title."""
        super().__init__("Toolbar")
        self.setMovable(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for at, group in enumerate(groups):
            if at:
                self.addSeparator()
            for title, target in group:
                self._add(title, target)

    def _add(self, title: str, target: QAction | QMenu) -> None:
        tool = QToolButton()
        tool.setText(title)
        tool.setAccessibleName(title)
        tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Enter and Space go on capturing and pausing.
        place, action = self.addWidget(tool), target if isinstance(target, QAction) else target.menuAction()
        assert place and action
        if isinstance(target, QMenu):
            tool.setMenu(target)
            tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        else:
            tool.setCheckable(action.isCheckable())
            tool.clicked.connect(action.trigger)
        action.changed.connect(follow := _follower(action, place, tool))
        follow()


def _follower(action: QAction, place: QAction, tool: QToolButton) -> Callable[[], None]:
    def follow() -> None:
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        tool.setToolTip(action.iconText() + (f" ({key})" if key else ""))
        tool.setChecked(action.isChecked())
        place.setVisible(action.isVisible())

    return follow
