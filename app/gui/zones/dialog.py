"""A zone's name, the classes that it is limited to, and the one that it expects."""

from collections.abc import Callable, Sequence
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from ....core.errors import UsageError
from ....core.pictures.zone import Zone
from ....core.project.contents import Contents
from ....core.project.zones import checked
from ..parts import Label
from ..theme import em

_TICKS = {False: Qt.CheckState.Unchecked, True: Qt.CheckState.Checked}


class ZoneDialog(QDialog):
    """For several zones at once, it shows the first one's choices, and only what the user changes goes to them all."""

    def __init__(
        self, owner: QWidget, zones: Sequence[Zone], contents: Contents, apply: Callable[[dict[str, Any]], object]
    ) -> None:
        super().__init__(owner)
        self._zones, self._contents, self._apply = zones, contents, apply
        first, self._touched = zones[0], set[str]()
        self.name, self.classes, self.expected = QLineEdit(first.name), QListWidget(), QComboBox()
        self.trouble = Label(role="strong", wrap=True)
        self.expected.addItem("Anything", None)
        for entry in contents.classes:
            QListWidgetItem(entry.name, self.classes).setCheckState(_TICKS[entry.number in first.classes])
            self.expected.addItem(entry.name, entry.number)
        self.expected.setCurrentIndex(max(self.expected.findData(first.expected), 0))
        self.name.textChanged.connect(lambda: self._touched.add("name"))
        self.classes.itemChanged.connect(lambda: self._touched.add("classes"))
        for signal in self.expected.activated, self.expected.currentIndexChanged:
            signal.connect(lambda: self._touched.add("expected"))
        self._lay_out()

    def accept(self) -> None:
        ticks = ((self.classes.item(at), entry.number) for at, entry in enumerate(self._contents.classes))
        values = {
            "name": self.name.text(),
            "classes": frozenset(number for item, number in ticks if item and item.checkState() == _TICKS[True]),
            "expected": self.expected.currentData(),
        }
        try:
            others = [zone for zone in self._contents.zones if zone.name != self._zones[0].name]
            checked([*others, Zone(self.name.text(), self._zones[0].points)])
        except UsageError as error:
            self.trouble.setText(str(error))
            self.trouble.show()
            return
        self._apply({key: values[key] for key in self._touched})
        super().accept()

    def _lay_out(self) -> None:
        form, several = QFormLayout(self), len(self._zones) > 1
        if not several:
            form.addRow("&Name", self.name)
            self.name.selectAll()
        form.addRow("&Only", self.classes)
        form.addRow("", Label("With no class ticked, it may show any.", "muted", wrap=True))
        form.addRow("&Expect", self.expected)
        form.addRow("", Label("The picture fails when the zone shows something else.", "muted", wrap=True))
        form.addRow(self.trouble)
        self.trouble.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)
        self.expected.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(em(self, 28))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{len(self._zones)} Zones" if several else "Zone")
