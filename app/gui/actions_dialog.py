"""Choosing what happens when a class arrives."""

import contextlib
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from ...core.errors import FewcamError
from ...core.project.actions import MAX_REST, NAMED_KEYS, SOUNDS, Actions
from ...core.project.contents import TaughtClass
from ...core.results import Form
from ..actions.keyboard import obstacle
from ..addresses import without_secrets
from ..private import whole_address
from ..session import commands
from . import dialogs
from .bridge import Bridge
from .parts import Label, button

SWITCH_MS = 3000
_FROM_FILE = "From a File…"


class _MediaChoice(QComboBox):
    def __init__(self, own: tuple[str, ...], stored: str, kinds: str) -> None:
        super().__init__()
        self._kinds = kinds
        for title, name in {"None": "", **{name.title(): name for name in own}}.items():
            self.addItem(title, name)
        if self.findData(stored) < 0:
            self.addItem("The one in the project", stored)
        self.setCurrentIndex(self.findData(stored))
        self.addItem(_FROM_FILE)
        self.activated.connect(self._ask)

    @property
    def name(self) -> str:
        return data if isinstance(data := self.currentData(), str) else ""

    @property
    def file(self) -> Path | None:
        return data if isinstance(data := self.currentData(), Path) else None

    def _ask(self, index: int) -> None:
        if index == self.count() - 1:
            if path := dialogs.ask_media(self, self._kinds):
                self.insertItem(index, path.name, path)
            self.setCurrentIndex(index if path else 0)


class ActionsDialog(QDialog):
    def __init__(self, owner: QWidget, bridge: Bridge, taught: TaughtClass, form: Form) -> None:
        super().__init__(owner)
        self._bridge, self._number, old = bridge, taught.number, taught.actions or Actions()
        self.sound, self.picture = (
            _MediaChoice(SOUNDS, old.sound, dialogs.SOUNDS),
            _MediaChoice((), old.picture, dialogs.PICTURES),
        )
        self.say, self.hold, self.post = (
            QCheckBox("Say the name"),
            QCheckBox("Hold it down"),
            QCheckBox("POST the answer"),
        )
        self.save_frame = QCheckBox("Save the frame beside the project")
        self.each_object = QCheckBox("Once for each object that passes, as in the tally")
        self._graded, self._momentary = form.graded, form.momentary
        self.key, self.address = QComboBox(), QLineEdit(without_secrets(old.address))
        with contextlib.suppress(FewcamError):  # Someone else's project has only the start.
            self.address.setText(whole_address(old.address))
        self.min_score, self.rest, self.hint = QSpinBox(), QDoubleSpinBox(), Label(role="muted", wrap=True)
        self.key.setEditable(True)
        self.key.addItems(["", *NAMED_KEYS])
        self.key.setEditText(old.key)
        self.key.editTextChanged.connect(self._explain_keys)
        self.address.setPlaceholderText("http://lamp.local/on?what={label}")
        self.min_score.setRange(0, 100)
        self.min_score.setSuffix("%")
        self.min_score.setValue(round(100 * old.min_score))
        self.rest.setRange(0, MAX_REST)
        self.rest.setSuffix(" s")
        self.rest.setValue(old.rest)
        for box, chosen in (
            (self.say, old.say),
            (self.hold, old.hold),
            (self.post, old.post),
            (self.save_frame, old.save_frame),
            (self.each_object, old.each_object or form.momentary),
        ):
            box.setChecked(chosen)
        self._switching = QTimer(self)
        self._switching.setSingleShot(True)
        self._switching.timeout.connect(self._try_key)
        self.setWindowTitle("Actions")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._lay_out(taught.name)
        self._explain_keys()
        self.each_object.toggled.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        on_arrival = not (self.each_object.isChecked() or self._momentary)
        self.each_object.setEnabled(not self._momentary)
        self.hold.setEnabled(on_arrival)
        self.rest.setEnabled(on_arrival)
        self.min_score.setEnabled(on_arrival and self._graded)

    def _chosen(self) -> Actions | None:
        try:
            return Actions(
                self.sound.name,
                self.say.isChecked(),
                self.picture.name,
                self.key.currentText().strip().lower(),
                self.hold.isChecked(),
                self.address.text().strip(),
                self.post.isChecked(),
                self.save_frame.isChecked(),
                self.min_score.value() / 100,
                self.rest.value(),
                self.each_object.isChecked(),
            )
        except FewcamError as error:
            self.hint.setText(str(error))
            return None

    def _explain_keys(self) -> None:
        usual = "The key goes to whichever other program has the focus, and never to fewcam."
        self.hint.setText((obstacle() or usual) if self.key.currentText() else "")

    def _try(self) -> None:
        if actions := self._chosen():
            self._bridge.submit(
                commands.try_actions, self._number, replace(actions, key=""), self.sound.file, self.picture.file
            )
            if actions.key and not obstacle():
                self.hint.setText(f"Click the other program now. The key comes in {SWITCH_MS // 1000} seconds.")
                self._switching.start(SWITCH_MS)

    def _try_key(self) -> None:
        if actions := self._chosen():
            self._bridge.submit(commands.try_actions, self._number, Actions(key=actions.key), None, None)
            self._explain_keys()

    def _save(self) -> None:
        """A file that cannot be read leaves the dialog open, so that nothing typed is lost."""
        if actions := self._chosen():
            saving = self._bridge.submit(
                commands.set_actions, self._number, actions, self.sound.file, self.picture.file
            )
            waiting = QTimer(self)

            def look() -> None:
                if saving.done():
                    waiting.stop()
                    self.hint.setText(str(saving.exception())) if saving.exception() else self.accept()

            waiting.timeout.connect(look)
            waiting.start(20)

    def _lay_out(self, name: str) -> None:
        form, save = QFormLayout(self), button("Save", self._save)
        form.addRow(Label(f"When “{name}” arrives", "strong", wrap=True))
        for title, widgets in (
            ("Play a sound", [self.sound, self.say]),
            ("Show a picture", [self.picture]),
            ("Press a key", [self.key, self.hold]),
            ("Call a web address", [self.address, self.post]),
            ("", [self.save_frame]),
            ("When", [self.each_object]),
            ("Least confidence", [self.min_score]),
            ("Rest time", [self.rest]),
        ):
            form.addRow(title, row := QHBoxLayout())
            widgets[0].setAccessibleName(title or self.save_frame.text())
            for widget in widgets:
                row.addWidget(widget, int(widget is widgets[0]))
        form.addRow(self.hint)
        form.addRow(buttons := QHBoxLayout())
        for widget in (button("Try", self._try), button("Cancel", self.reject), save):
            buttons.addWidget(widget)
        buttons.insertStretch(1)
        save.setDefault(True)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 80)
