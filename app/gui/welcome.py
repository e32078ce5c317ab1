"""What an empty project shows in place of its classes: how to start, and the other jobs."""

from functools import partial

from PyQt6.QtCore import QSize, pyqtSignal
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from ...core.tasks.task import Task
from ..session.kinds import KINDS
from .new_project import icon_of
from .parts import Label, button
from .tasks.catalogue import controls_of
from .theme import em


class Welcome(QWidget):
    job_chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self._text, self._jobs = Label("", wrap=True), {}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(em(self, 0.25))
        column.addWidget(self._text)
        column.addSpacing(em(self))
        column.addWidget(Label("Or start a project for another job:", "muted", wrap=True))
        for kind, (title, meaning) in KINDS.items():
            choose = self._jobs[kind] = button(title, partial(self.job_chosen.emit, kind), f"Start: {title}")
            choose.setIcon(icon_of(kind))
            choose.setIconSize(QSize(em(self, 1.6), em(self, 1.2)))
            choose.setToolTip(meaning)
            choose.setStyleSheet("text-align: left")
            column.addWidget(choose)

    def show_task(self, task: Task) -> None:
        self._text.setText(controls_of(task).welcome)
        for kind, choose in self._jobs.items():
            choose.setVisible(kind != task.name)
