"""How well the shots agree with each other."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from ....core.classifier.check import Check
from ....core.project.contents import Contents, TaughtClass
from ....core.text import counted
from ...session import commands, events
from .. import dialogs
from ..bridge import Bridge
from ..parts import Label, button, menu_text
from .lists import PaneList, ShotList

MAX_CONFUSIONS = 3


class CheckPage(QWidget):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.summary, self.confusions = Label(wrap=True), Label(wrap=True)
        self.classes, self.suspects = PaneList("Accuracy of each class"), ShotList("Shots that look mislabelled")
        self._suspects_title = Label(role="strong")
        self.warning = Label(role="warning", wrap=True)
        self.move_button = button("Move", self._move_suspect)
        self._bridge = bridge
        self._contents = Contents()
        self._check: Check | None = None
        self.warning.hide()
        self.move_button.hide()
        self.suspects.picked.connect(self._offer_move)
        self.suspects.confirmed.connect(self._move_suspect)
        self.classes.setSelectionMode(PaneList.SelectionMode.NoSelection)
        self.classes.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(self.warning)
        layout.addWidget(self.classes, 1)
        for widget in (Label("Confused", "strong"), self.confusions, self._suspects_title):
            layout.addWidget(widget)
        layout.addWidget(self.suspects, 1)
        layout.addWidget(self.move_button)
        layout.addWidget(button("Check Again", self.start))
        layout.addWidget(button("Test on New Pictures…", self.evaluate))

    def start(self) -> None:
        self._check = None
        self.summary.setText("Checking…")
        self._bridge.submit(commands.check)

    def evaluate(self) -> None:
        if folder := dialogs.ask_folder(self, "A Folder of New Pictures, in Class Folders or with Boxes"):
            self._bridge.submit(commands.evaluate, Path(folder))

    def handle(self, event: events.Event) -> None:
        self.suspects.handle(event)
        match event:
            case events.Checked(check):
                self._show(check)
            case events.ContentsChanged(contents):
                before, self._contents = self._contents, contents
                if self._check and _own_shots(before) != _own_shots(contents):
                    self.summary.setText("The shots have changed since this check.")
                self._offer_move()

    def _suspect(self) -> tuple[int, TaughtClass] | None:
        """The selected shot, and the class that it seems to belong in."""
        shot = self.suspects.current_shot
        answer = next((v.answer for v in self._check.suspects if v.shot == shot), None) if self._check else None
        return next(((shot, entry) for entry in self._contents.classes if shot and entry.name == answer), None)

    def _offer_move(self) -> None:
        suspect = self._suspect()
        self.move_button.setVisible(suspect is not None)
        if suspect:
            self.move_button.setAccessibleName(text := f"Move to {suspect[1].name}")
            self.move_button.setText(
                menu_text(
                    self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.suspects.width() * 4 // 5)
                )
            )

    def _move_suspect(self) -> None:
        if suspect := self._suspect():
            self._bridge.submit(commands.move_shots, [suspect[0]], suspect[1].number)
            self.suspects.drop(suspect[0])

    def _show(self, check: Check) -> None:
        self._check, tallies = check, check.tallies
        self.warning.setText(check.warning or "")
        self.warning.setVisible(bool(check.warning))
        right, judged = sum(right for right, _ in tallies.values()), len(check.verdicts)
        self.summary.setText(
            f"Classified by the other shots, {right} of {judged} are right. A held key's shots are left out together."
            if judged
            else "A check needs two classes, and a class with shots from two separate presses or files."
        )
        self.classes.clear()
        for name, (right, judged) in tallies.items():
            self.classes.addItem(f"{name}: {right / judged:.0%} of {judged}" if judged else f"{name}: too few to check")
        lines = [
            f"“{truth}” was taken for “{answer}” {counted(times, 'time')}."
            for (truth, answer), times in check.confusions[:MAX_CONFUSIONS]
        ]
        self.confusions.setText("\n".join(lines) or "No class was taken for another.")
        self._suspects_title.setText("May be mislabelled" if check.suspects else "No shot looks mislabelled")
        self.suspects.show_shots((v.shot, f"In {v.truth}\n{v.score:.0%} {v.answer}") for v in check.suspects)
        self._offer_move()


def _own_shots(contents: Contents) -> object:
    """Adopted shots have no part in a check."""
    return [(entry.name, entry.shots) for entry in contents.classes]
