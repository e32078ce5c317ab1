"""Notices, above the picture. None of them stops the preview or takes the keyboard."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from ..session import events
from ..session.session import Command
from .parts import Label, button
from .theme import em

MAX_NOTICES = 3


class Banner(QWidget):
    def __init__(self, submit: Callable[[Command[[]]], object]) -> None:
        super().__init__()
        self._submit = submit
        self.rows: dict[events.Notice, QFrame] = {}
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(1)
        self.setAccessibleName("Notices")

    def handle(self, event: events.Event) -> None:
        match event:
            case events.ProjectOpened():
                self.clear()
            case events.Notice():
                for same in [each for each in self.rows if (each.about or each.text) == (event.about or event.text)]:
                    self._remove(same)
                if event.transient:
                    return
                if len(self.rows) >= MAX_NOTICES:
                    self._remove(min(self.rows, key=lambda notice: notice.offer is not None))
                self.rows[event] = self._row(event)
                self._layout.addWidget(self.rows[event])

    def clear(self, *, offers: bool = True) -> None:
        for notice in [notice for notice in self.rows if offers or not notice.offer]:
            self._remove(notice)

    def _row(self, notice: events.Notice) -> QFrame:
        row, text = QFrame(), Label(notice.text, wrap=True)
        row.setObjectName("notice")
        row.setProperty("error", notice.error)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        text.setWordWrap(True)  # After the policy, which would forget that the height follows the width.
        layout = QHBoxLayout(row)
        layout.setContentsMargins(em(self, 0.8), em(self, 0.35), em(self, 0.6), em(self, 0.35))
        layout.addWidget(text, 1)
        if offer := notice.offer:
            layout.addWidget(button(offer.title, lambda: (self._remove(notice), self._submit(offer.command))))
        layout.addWidget(button("Dismiss", lambda: self._remove(notice)))
        return row

    def _remove(self, notice: events.Notice) -> None:
        row = self.rows.pop(notice)
        if (focused := row.focusWidget()) is not None:
            focused.clearFocus()  # Otherwise it moves on to another button, which Enter would then press.
        row.hide()
        row.deleteLater()
