"""The entries that the history, the review and sorting add to the menus."""

from pathlib import Path

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtWidgets import QMessageBox, QWidget

from ....core.sorting.sort import Sorted
from ...session import events
from ...session.history import commands
from .. import dialogs
from ..bridge import Bridge
from .days import HistoryDialog
from .review import ReviewDialog


class HistoryTools:
    def __init__(self, owner: QWidget, bridge: Bridge) -> None:
        self.history, self.review = HistoryDialog(owner, bridge), ReviewDialog(owner, bridge, self._sort)
        self._owner, self._bridge = owner, bridge
        self._folder = self._into = Path()

    def handle(self, event: events.Event) -> None:
        self.history.handle(event)
        self.review.handle(event)
        match event:
            case events.FolderSorted(done):
                self.review.again.show()
                self._report(done)
            case events.ProjectOpened():
                self.review.again.hide()

    def sort_a_folder(self) -> None:
        if (folder := dialogs.ask_folder(self._owner, "Choose the Folder to Sort")) and (
            into := dialogs.ask_folder(self._owner, "Choose Where the Class Folders Go")
        ):
            self._folder, self._into = Path(folder), Path(into) / ("sorted" if into == folder else "")
            self._sort()

    def _sort(self) -> None:
        self._bridge.submit(commands.sort_folders, [self._folder], self._into)

    def _report(self, done: Sorted) -> None:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Sorted", "", QMessageBox.StandardButton.Close, self._owner)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(done.summary)
        offers = {"Open the Folder": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(done.into)))}
        for title, run in (offers | ({"Review the Unsure Ones": self.review.browse} if done.unsure else {})).items():
            if choice := box.addButton(title, QMessageBox.ButtonRole.AcceptRole):
                choice.setAccessibleName(title)
                choice.clicked.connect(lambda _, run=run: run())
        box.open()
