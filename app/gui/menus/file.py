"""The File menu."""

from pathlib import Path

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QWidget

from ...live import events
from ...live.pipeline import Pipeline
from .. import dialogs
from ..parts import menu_text
from .menu import Menu


class FileMenu(Menu):
    def __init__(self, owner: QWidget, pipeline: Pipeline) -> None:
        super().__init__("&File", owner)
        self._pipeline = pipeline
        self._folder = Path()
        self.command("&New Project…", self._new, QKeySequence.StandardKey.New)
        self.command("&Open Project…", self._open, QKeySequence.StandardKey.Open)
        self._recent = self.submenu("Open &Recent")
        self.addSeparator()
        self.command("Add Classes from &Folder…", self._add_folder)
        self.addSeparator()
        self.command("&Write Answers to File…", self._write_answers)
        self._stop_writing = self.command("&Stop Writing Answers", lambda: pipeline.choose_outputs([]))
        self.addSeparator()
        self.command("&Quit", owner.close, "Ctrl+Q")

    def handle(self, event: events.Event) -> None:
        match event:
            case events.ProjectOpened(path):
                self._folder = path.absolute().parent
                self._recent.clear()
                for other in self._pipeline.preferences.recent[1:]:
                    self._recent.command(menu_text(other), lambda other=other: self._pipeline.open_project(Path(other)))
                self._recent.setEnabled(not self._recent.isEmpty())
            case events.OutputsChosen(targets):
                self._stop_writing.setEnabled(bool(targets))

    def _new(self) -> None:
        if path := dialogs.ask_new_project(self.owner, self._folder):
            self._pipeline.open_project(path, new=True)

    def _open(self) -> None:
        if path := dialogs.ask_project(self.owner, self._folder):
            self._pipeline.open_project(path)

    def _add_folder(self) -> None:
        if folder := dialogs.ask_folder(self.owner, "Add a Folder of Class Folders"):
            self._pipeline.add_files([Path(folder)], None)

    def _write_answers(self) -> None:
        if path := dialogs.ask_answers_file(self.owner, self._folder):
            self._pipeline.choose_outputs([str(path)])
