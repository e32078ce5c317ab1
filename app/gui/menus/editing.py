"""The Edit and Class menus."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QListWidget, QWidget

from ....core.text import counted
from ...session import commands, events
from .. import dialogs
from ..bridge import Bridge
from ..class_panel import ClassPanel
from ..parts import key_of, menu_text
from ..shutter import Shutter
from .menu import Choice, Menu

COUNTDOWNS = {0: "Off", 3: "3 Seconds", 5: "5 Seconds", 10: "10 Seconds"}
_REGRET = "Undo brings {} back, until the project is closed."


class EditMenu(Menu):
    def __init__(self, owner: QWidget, bridge: Bridge, mention: Callable[[str], None]) -> None:
        super().__init__("&Edit", owner)
        self._bridge, self._mention = bridge, mention
        # These two are never disabled: the edit that they are meant for may still be on its way to the project.
        self.undo = self.command(
            "&Undo", partial(bridge.submit, commands.undo), QKeySequence.StandardKey.Undo, repeats=True
        )
        redo_keys = "Ctrl+Shift+Z", "Ctrl+Y", QKeySequence.StandardKey.Redo
        self._redo = self.command("&Redo", partial(bridge.submit, commands.redo), *redo_keys, repeats=True)
        self.addSeparator()
        self._clear = self.command("&Clear All Shots", self._clear_shots)
        self._forget = self.command("Remove &Adopted Shots", self._remove_adopted)
        self.only_for(lambda task: task.has_heads, self._forget)
        self.addSeparator()
        self._cancel = self.command(
            "Cancel &Long Work", lambda: [bridge.submit(commands.cancel, job) for job in self._jobs], "Ctrl+."
        )
        self._jobs: set[events.Job] = set()

    def handle(self, event: events.Event) -> None:
        match event:
            case events.ContentsChanged(contents):
                self.undo.setText(f"&Undo {(contents.undo or '').title()}".strip())
                self._redo.setText(f"&Redo {(contents.redo or '').title()}".strip())
                self._clear.setEnabled(bool(contents.shot_ids))
                self._forget.setEnabled(bool(contents.adopted_ids))
            case events.Working(job, progress):
                (self._jobs.add if progress else self._jobs.discard)(job)
                self._cancel.setEnabled(bool(self._jobs))

    def _remove_adopted(self) -> None:
        self._bridge.submit(commands.remove_adopted)
        self._mention(f"Removed the shots learned by watching. {_REGRET.format('them')}")

    def _clear_shots(self) -> None:
        self._bridge.submit(commands.clear_shots)
        self._mention(f"Cleared all shots. {_REGRET.format('them')}")


class ClassMenu(Menu):
    """Also a card's context menu."""

    def __init__(
        self, owner: QWidget, bridge: Bridge, panel: ClassPanel, shutter: Shutter, mention: Callable[[str], None]
    ) -> None:
        super().__init__("&Class", owner)
        self._bridge, self._panel, self._shutter, self._mention = bridge, panel, shutter, mention
        self.command("&Capture a Shot\tEnter", lambda: shutter.tap(panel.capture_target))
        into = self.submenu("Capture &Into")
        for number in range(1, 11):
            into.command(f"Class {number}\t{key_of(number)}", lambda number=number: shutter.tap(number))
        self._countdown = Choice(self.submenu("Count&down"), COUNTDOWNS, self._choose_countdown)
        self.addSeparator()
        self.only_for(lambda task: not task.rules.boxes, *self.actions())
        new = self.command("&New Class", panel.add_class, "N")
        self._of_a_class = [
            self.command("&Rename", self._rename, "F2"),
            self.command("Add &Pictures…", self._add_pictures, "Ctrl+I"),
            self.command("Add &Folder…", self._add_folder),
        ]
        self._background = self.command("Is &Background", self._toggle_background, "B")
        self._background.setCheckable(True)
        self.only_for(lambda task: not task.rules.fixed_classes, new, self._of_a_class[0])
        self.only_for(lambda task: not task.rules.boxes, *self._of_a_class[1:])
        self.only_for(lambda task: task.rules.backgrounds, self._background)
        self._remove = self.command("R&emove", self._remove_selection, "Delete", "Ctrl+Backspace")
        self.addSeparator()
        self._of_a_class += [
            self.command("&Actions…", panel.edit_actions, "K"),
            self._background,
            self._remove,
            self.command("Select Ne&xt Class", lambda: panel.select_neighbour(1), "Down", repeats=True),
            self.command("Select Pre&vious Class", lambda: panel.select_neighbour(-1), "Up", repeats=True),
            self.command("&Select Shots", panel.select_shot, "S"),
        ]
        self._move = self.submenu("&Move Shots To")
        self.only_for(lambda task: not task.rules.boxes, self._move.menuAction())
        self._move.aboutToShow.connect(self._list_destinations)
        panel.selection_changed.connect(self._follow_selection)
        self._follow_selection()
        shutter.countdown = bridge.session.preferences.countdown
        self._countdown.mark(shutter.countdown)

    def _follow_selection(self) -> None:
        shots = self._panel.selected_shots
        for action in self._of_a_class:
            action.setEnabled(self._panel.selected is not None)
        self._remove.setText(f"R&emove {counted(len(shots), 'Shot')}" if shots else "R&emove Class")
        self._move.setEnabled(bool(shots))
        self._background.setChecked(bool(self._panel.selected and self._panel.selected.taught.background))

    def _toggle_background(self) -> None:
        self._bridge.submit(commands.mark_background, self._panel.capture_target, self._background.isChecked())

    def _list_destinations(self) -> None:
        self._move.clear()
        for number, card in sorted(self._panel.cards.items()):
            if card is not self._panel.selected:
                self._move.command(
                    menu_text(card.taught.name),
                    lambda number=number: self._bridge.submit(commands.move_shots, self._panel.selected_shots, number),
                )

    def _choose_countdown(self, seconds: int) -> None:
        self._shutter.countdown = seconds
        self._countdown.mark(seconds)
        self._bridge.submit(commands.prefer, countdown=seconds)

    def _rename(self) -> None:
        if self._panel.selected and self._panel.isVisible():
            self._panel.selected.edit_name()
        elif name := dialogs.ask_text(self.owner, "Rename", "The class's new name:"):
            self._bridge.submit(commands.rename_class, self._panel.capture_target, name)

    def _remove_selection(self) -> None:
        card = self._panel.selected
        if shots := self._panel.selected_shots:
            self._bridge.submit(commands.remove_shots, shots)
            self._mention(f"Removed {counted(len(shots), 'shot')}. {_REGRET.format('them' if shots[1:] else 'it')}")
        # A second Delete in a list of shots must not take the class.
        elif (
            card and not self._panel.task.rules.fixed_classes and not isinstance(self.owner.focusWidget(), QListWidget)
        ):
            self._bridge.submit(commands.remove_class, card.taught.number)
            self._mention(f"Removed “{card.taught.name}”. {_REGRET.format('it')}")

    def _add_pictures(self) -> None:
        if paths := dialogs.ask_pictures(self.owner):
            self._bridge.submit(commands.add_files, paths, self._panel.capture_target)

    def _add_folder(self) -> None:
        if folder := dialogs.ask_folder(self.owner, "Add a Folder of Pictures"):
            self._bridge.submit(commands.add_files, [Path(folder)], self._panel.capture_target)
