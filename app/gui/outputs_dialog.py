"""Choosing where the answers go. Each change holds at once."""

from pathlib import Path

from PyQt6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QGridLayout, QListWidget, QPushButton, QWidget

from ...core.errors import FewcamError
from ..outputs.targets import Target, parse_target
from ..session import commands, events
from . import dialogs
from .bridge import Bridge
from .parts import Label
from .theme import em

_MODES = {
    "every": "Every answer",
    "changes": "Only changes",
    "request": "One on request (R, or ? from the port)",
    "objects": "One for each object (that passes or is put down)",
}
_KINDS = {
    "File": ("", "A .csv or .jsonl file. A bare name goes beside the project."),
    "Serial port": ("serial:", "A port, with ?baud=9600 after it if the rate is not 115200."),
    "OSC": ("osc://", "host:port, such as 127.0.0.1:9000."),
    "MQTT": ("mqtt://", "host/topic, or user:password@host:port/topic. Start with mqtts:// to encrypt it."),
}


class OutputsDialog(QDialog):
    def __init__(self, owner: QWidget, bridge: Bridge) -> None:
        super().__init__(owner)
        self._bridge, self._folder = bridge, Path()
        self._targets: tuple[Target, ...] = ()
        self._ports: tuple[str, ...] = ()
        self.listing, self.hint = QListWidget(), Label(role="muted", wrap=True)
        self.kind, self.place, self.mode = QComboBox(), QComboBox(), QComboBox()
        self._browse, self._add, self._remove = QPushButton("Browse…"), QPushButton("Add"), QPushButton("Remove")
        self.kind.addItems(_KINDS)
        self.mode.addItems(_MODES.values())
        self.place.setEditable(True)
        self.place.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.kind.currentTextChanged.connect(self._follow_kind)
        self._browse.clicked.connect(self._ask_file)
        self._add.clicked.connect(self._add_target)
        self._remove.clicked.connect(self._remove_target)
        self._lay_out()

    def open_in(self, folder: Path) -> None:
        """`folder` is where a file with a bare name goes."""
        self._folder = folder
        self._bridge.submit(commands.find_ports)
        self._list()
        self._follow_kind()
        self.place.setFocus()
        self.open()

    def handle(self, event: events.Event) -> None:
        match event:
            case events.PortsFound(ports):
                self._ports = ports
            case events.OutputsChosen(targets):
                self._targets = targets
                self._list()

    def _list(self) -> None:
        self.listing.clear()
        for each in self._targets:
            beside = each.is_file and Path(each.place).parent == self._folder
            title = Path(each.place).name if beside else each.title
            self.listing.addItem(f"{title}  ·  {_MODES[each.send].partition(' (')[0]}")
        self.listing.setCurrentRow(len(self._targets) - 1)
        self._remove.setEnabled(bool(self._targets))

    def _follow_kind(self) -> None:
        prefix, hint = _KINDS[self.kind.currentText()]
        self.hint.setText(hint)
        self._browse.setEnabled(not prefix)
        self.place.clear()
        self.place.addItems(self._ports if prefix == "serial:" else ())

    def _ask_file(self) -> None:
        if path := dialogs.ask_answers_file(self, self._folder):
            self.place.setEditText(str(path))

    def _add_target(self) -> None:
        prefix, text = _KINDS[self.kind.currentText()][0], self.place.currentText().strip()
        if not text:
            return
        if not text.startswith("serial:") and "://" not in text:  # A whole address is taken as it is.
            text = prefix + text if prefix or text.startswith("~") else str(self._folder / text)
        try:
            target = parse_target(text, list(_MODES)[self.mode.currentIndex()])
        except FewcamError as error:
            self.hint.setText(str(error))
            return
        self._bridge.submit(
            commands.choose_outputs, [*(each for each in self._targets if each.title != target.title), target]
        )
        self._follow_kind()

    def _remove_target(self) -> None:
        self._bridge.submit(
            commands.choose_outputs, [each for at, each in enumerate(self._targets) if at != self.listing.currentRow()]
        )

    def _lay_out(self) -> None:
        self.setWindowTitle("Send Answers")
        close = QDialogButtonBox()
        close.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        close.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.setContentsMargins(*[em(self)] * 4)
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(1, em(self, 24))
        rows = {"Sending to": self.listing, "Kind": self.kind, "Where": self.place, "Send": self.mode}
        for row, (title, widget) in enumerate(rows.items()):
            widget.setAccessibleName(title)
            grid.addWidget(Label(title), row, 0)
            grid.addWidget(widget, row, 1)
        for row, widget in ((0, self._remove), (2, self._browse), (3, self._add)):
            widget.setAccessibleName(widget.text())
            grid.addWidget(widget, row, 2)
        self.listing.setMinimumHeight(em(self, 6))
        self.hint.setMinimumHeight(em(self, 3))
        grid.addWidget(self.hint, 4, 1, 1, 2)
        grid.addWidget(close, 5, 0, 1, 3)
        self._add.setDefault(True)
