"""The File menu."""

from functools import partial
from pathlib import Path

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QWidget

from ...session import commands, events
from ...session.kinds import KINDS
from ...session.launch import unused_project_path
from .. import dialogs
from ..bridge import Bridge
from ..history.tools import HistoryTools
from ..new_project import NewProjectDialog
from ..outputs_dialog import OutputsDialog
from ..parts import menu_text
from ..share_dialog import ShareDialog
from .menu import Menu


class FileMenu(Menu):
    def __init__(self, owner: QWidget, bridge: Bridge) -> None:
        super().__init__("&File", owner)
        self._bridge = bridge
        self._project = Path()
        self.new = self.command("&New Project…", self._new, QKeySequence.StandardKey.New)
        self.open = self.command("&Open Project…", self._open, QKeySequence.StandardKey.Open)
        self._recent = self.submenu("Open &Recent")
        self.addSeparator()
        self.import_files = self.command("&Import…", self._import, "Ctrl+Shift+I")
        self.command("Add from &Folder…", self._add_folder)
        self.history = HistoryTools(owner, bridge)
        self.only_for(lambda task: not task.form.momentary, self.command("Sort a Fo&lder…", self.history.sort_a_folder))
        export = self.submenu("&Export")
        export.command("As an &ONNX File…", lambda: self._export(dialogs.ask_onnx_file(owner, self._beside(".onnx"))))
        self.only_for(lambda task: bool(task.web), export.command("As a &Web Page…", self._export_page))
        self.only_for(
            lambda task: not task.rules.boxes, export.command("As &Folders of Pictures…", self._export_pictures)
        )
        for format, title in (("coco", "&COCO JSON"), ("yolo", "&YOLO"), ("voc", "Pascal &VOC")):
            self.only_for(
                lambda task: task.rules.boxes, export.command(f"As {title}…", partial(self._export_pictures, format))
            )
        self.addSeparator()
        self.outputs = OutputsDialog(owner, bridge)
        self.command("&Send Answers…", self.choose_outputs)
        self._request = self.command("Send One &Answer", bridge.session.outputs.request, "R")
        self.sharing = ShareDialog(owner, bridge.session)
        self.share = self.command("S&hare…", self.sharing.open)
        self.addSeparator()
        self.command("&Quit", owner.close, "Ctrl+Q")

    def handle(self, event: events.Event) -> None:
        self.outputs.handle(event)
        self.history.handle(event)
        match event:
            case events.ProjectOpened(path):
                self._project = path.absolute()
                self._recent.clear()
                for other in self._bridge.session.preferences.recent[1:]:
                    self._recent.command(
                        menu_text(other), lambda other=other: self._bridge.submit(commands.open_project, Path(other))
                    )
                self._recent.setEnabled(not self._recent.isEmpty())
            case events.OutputsChosen(targets):
                self._request.setEnabled(any(target.send == "request" for target in targets))

    def choose_outputs(self) -> None:
        self.outputs.open_in(self._project.parent)

    def start_job(self, kind: str) -> None:
        """At once, in a project that is named after the job."""
        path = unused_project_path(self._project.parent, KINDS[kind][0])
        self._bridge.submit(commands.open_project, path, new=True, kind=kind)

    def _new(self) -> None:
        def chosen(kind: str) -> None:
            if path := dialogs.ask_new_project(self.owner, self._project.parent):
                self._bridge.submit(commands.open_project, path, new=True, kind=kind)

        NewProjectDialog(self.owner, chosen).open()

    def _open(self) -> None:
        if path := dialogs.ask_project(self.owner, self._project.parent):
            self._bridge.submit(commands.open_project, path)

    def _add_folder(self) -> None:
        if folder := dialogs.ask_folder(self.owner, "Add a Folder of Class Folders, or a Data Set"):
            self._bridge.submit(commands.add_files, [Path(folder)], None)

    def _import(self) -> None:
        if paths := dialogs.ask_pictures(self.owner, "Import"):
            self._bridge.submit(commands.add_files, paths, None)

    def _export(self, out: Path | None, format: str | None = None) -> None:
        if out:
            self._bridge.submit(commands.export, out, format)

    def _export_pictures(self, format: str | None = None) -> None:
        self._export(dialogs.ask_new_folder(self.owner, self._beside("")), format)

    def _export_page(self) -> None:
        self._export(dialogs.ask_new_folder(self.owner, self._beside(""), "page"), "web")

    def _beside(self, suffix: str) -> Path:
        return self._project.with_suffix(suffix)
