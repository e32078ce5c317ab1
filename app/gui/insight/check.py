"""How well the shots agree with each other."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from ....core.tasks.classify.check import Check
from ....core.text import counted
from ...session import events
from ..parts import Label, button
from .lists import PaneList, ShotList

MAX_CONFUSIONS = 3


class CheckPage(QWidget):
    def __init__(self, check: Callable[[], None]) -> None:
        super().__init__()
        self.summary, self.confusions = Label(wrap=True), Label(wrap=True)
        self.classes, self.suspects = PaneList("Accuracy of each class"), ShotList("Shots that look mislabelled")
        self._suspects_title = Label(role="strong")
        self._taught: object = None
        self.classes.setSelectionMode(PaneList.SelectionMode.NoSelection)
        self.classes.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(self.classes, 1)
        for widget in (Label("Confused", "strong"), self.confusions, self._suspects_title):
            layout.addWidget(widget)
        layout.addWidget(self.suspects, 1)
        layout.addWidget(button("Check Again", check))

    def handle(self, event: events.Event) -> None:
        self.suspects.handle(event)
        match event:
            case events.Checked(check):
                self._show(check)
            case events.ContentsChanged(contents):
                before, self._taught = self._taught, [(entry.name, entry.shots) for entry in contents.classes]
                if before != self._taught:  # Adopted shots have no part in a check.
                    self.summary.setText("The shots have changed since this check.")

    def _show(self, check: Check) -> None:
        tallies = check.tallies
        right, judged = sum(right for right, _ in tallies.values()), len(check.verdicts)
        self.summary.setText(
            f"Judged by the other shots, {right} of {judged} are right. A held key's shots are left out together."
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
