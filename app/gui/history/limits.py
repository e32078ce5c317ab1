"""How much a history keeps."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMessageBox, QSpinBox, QWidget

from ....core.history.entries import MAX_DAYS, MAX_MEGABYTES, HistorySettings
from ...session.history import commands
from ..bridge import Bridge
from ..parts import Label, button


class LimitsDialog(QDialog):
    def __init__(self, owner: QWidget, bridge: Bridge, settings: HistorySettings) -> None:
        super().__init__(owner)
        self.setWindowTitle("Limits of the History")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._bridge, form = bridge, QFormLayout(self)
        self.days, self.megabytes = QSpinBox(), QSpinBox()
        for field, title, most, value, unit in (
            (self.days, "Keep events for", MAX_DAYS, settings.days, " days"),
            (self.megabytes, "Use at most", MAX_MEGABYTES, settings.megabytes, " MB"),
        ):
            field.setRange(1, most)
            field.setValue(value)
            field.setSuffix(unit)
            form.addRow(title, field)
        form.addRow(Label("Events past a limit are removed at once. Their totals stay.", "muted"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(button("Erase Everything…", self._erase), QDialogButtonBox.ButtonRole.ResetRole)
        buttons.accepted.connect(self._change)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    def _change(self) -> None:
        self._bridge.submit(commands.change_history, days=self.days.value(), megabytes=self.megabytes.value())
        self.accept()

    def _erase(self) -> None:
        yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
        question = "Erase every event, picture and total of this history? That cannot be undone."
        if QMessageBox.question(self, "Erase the History", question, yes | no, no) == yes:
            self._bridge.submit(commands.clear_history)
            self.reject()
