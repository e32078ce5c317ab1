"""What the menus have in common."""

from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QMenu, QWidget

from ....core.tasks.task import Task
from ...session import events
from ..parts import menu_text

Key = str | QKeySequence.StandardKey
T = TypeVar("T", bound=Hashable)


class Menu(QMenu):
    def __init__(self, title: str, owner: QWidget) -> None:
        super().__init__(title, owner)
        self.owner = owner
        """The window."""
        self._tasks: dict[QAction, Callable[[Task], object]] = {}

    def only_for(self, applies: Callable[[Task], object], *actions: QAction | None) -> None:
        """Where they do not apply, they are hidden, and their keys do nothing."""
        self._tasks |= {action: applies for action in actions if action}

    def show_task(self, task: Task) -> None:
        for action, applies in self._tasks.items():
            action.setVisible(bool(applies(task)))

    def handle(self, event: events.Event) -> None:
        """Follow the session."""

    def command(self, text: str, run: Callable[[], object], *keys: Key, repeats: bool = False) -> QAction:
        action = self._action(text, keys)
        action.setAutoRepeat(repeats)
        action.triggered.connect(lambda: run())
        return action

    def switch(self, text: str, changed: Callable[[bool], object], *keys: Key) -> QAction:
        action = self._action(text, keys)
        action.setAutoRepeat(False)
        action.setCheckable(True)
        action.toggled.connect(changed)
        return action

    def submenu(self, title: str) -> "Menu":
        menu = Menu(title, self.owner)
        self.addMenu(menu)
        return menu

    def _action(self, text: str, keys: tuple[Key, ...]) -> QAction:
        action = QAction(text, self)
        self.addAction(action)
        if keys:
            # A key given twice would be ambiguous, and do nothing.
            sequences = [[QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys]
            action.setShortcuts(dict.fromkeys(sequence for some in sequences for sequence in some))
            action.setData(action.iconText())  # For the list of keys, whatever the entry comes to say.
            self.owner.addAction(action)  # The keys must work while the menu bar is hidden.
        return action


class Choice(Generic[T]):
    """Entries of which one at most is ticked."""

    def __init__(self, menu: QMenu, titles: Mapping[T, str], choose: Callable[[T], object]) -> None:
        """A click only asks. The tick moves when `mark` says that it has happened."""
        self.actions = {value: QAction(menu_text(title), menu) for value, title in titles.items()}
        self._marked: T | None = None
        group = QActionGroup(menu)
        group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for value, action in self.actions.items():
            action.setCheckable(True)
            action.triggered.connect(lambda _, value=value: (self.mark(self._marked), choose(value)))
            group.addAction(action)
            menu.addAction(action)

    def mark(self, marked: T | None) -> None:
        self._marked = marked
        for value, action in self.actions.items():
            action.setChecked(value == marked)
