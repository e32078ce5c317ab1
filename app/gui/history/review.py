"""The doubtful pictures, one group at a time."""

import math
from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QIcon, QKeyEvent, QPixmap
from PyQt6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QWidget

from ....core.text import counted
from ...session import events
from ...session.history import commands
from ..bridge import Bridge
from ..parts import Label, ShrinkingLabel
from ..theme import em
from .labelling import LabellingDialog

_EMPTY = (
    "Nothing waits for a label. Doubtful pictures come here while a history is kept (View > History), "
    "and after File > Sort a Folder."
)
_HELP = (
    "A class's key labels the ticked pictures, Enter accepts the guess, and Delete skips them. Untick any that differ."
)


class ReviewDialog(LabellingDialog):
    def __init__(self, owner: QWidget, bridge: Bridge, sort_again: Callable[[], object]) -> None:
        self.view = view = QListWidget()
        super().__init__(owner, bridge, "Review", view)
        self.heading, self._help = ShrinkingLabel(role="strong"), Label(role="muted", wrap=True)
        self._shown = events.ReviewChanged()
        self.tool("Skip", partial(self.label, None))
        self.again = self.tool("Sort Again", lambda: (self.reject(), sort_again()))
        self.again.hide()
        view.setAccessibleName("Pictures in doubt")
        view.setViewMode(QListWidget.ViewMode.IconMode)
        view.setMovement(QListWidget.Movement.Static)
        view.setResizeMode(QListWidget.ResizeMode.Adjust)
        view.setSpacing(em(self, 0.3))
        top = QHBoxLayout()
        top.addWidget(self.heading, 1)
        top.addLayout(self.tools)
        self.lay_out(top, self._help, view)
        self.finished.connect(lambda: bridge.submit(commands.show_review, False))

    def browse(self) -> None:
        self._wait("Looking at the pictures…")
        self.bridge.submit(commands.show_review, True)
        super().browse()

    def handle(self, event: events.Event) -> None:
        super().handle(event)
        if isinstance(event, events.ReviewChanged) and not (event.group and event == self._shown):
            self._show(event)

    def label(self, target: int | str | None) -> None:
        items = map(self.view.item, range(self.view.count()))
        pairs = zip(self._shown.group, items, strict=True)
        if keys := [each.key for each, item in pairs if item and item.checkState() == Qt.CheckState.Checked]:
            self.trouble.hide()
            self._wait("Learning…")
            self.bridge.submit(commands.answer_review, keys, target)

    def use_of(self, key: QKeyEvent) -> Callable[[], object] | None:
        if key.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._shown.guess:
            return partial(self.label, self._shown.guess)
        return super().use_of(key)

    def _side_for(self, count: int) -> int:
        """The largest at which all are in view, since one key labels them all. Each has a tick box and a caption."""
        width, height = self.view.width() - em(self), self.view.height() - em(self)
        sides = (
            min(width // across - em(self, 3), height // math.ceil(count / across) - em(self, 2.5))
            for across in range(1, count + 1)
        )
        return max([em(self, 3), *sides])

    def _wait(self, text: str) -> None:
        self._shown = events.ReviewChanged()
        self.view.clear()
        self.heading.setText(text)

    def _show(self, review: events.ReviewChanged) -> None:
        guess = f"The guess is “{review.guess}”" if review.guess else "There is no guess"
        self._wait(f"{guess}. {counted(review.waiting, 'picture')} in all to review." if review.group else "All done")
        self._help.setText(_HELP if review.group else _EMPTY)
        self._shown, side = review, self._side_for(len(review.group))
        self.view.setIconSize(QSize(side, side))
        for question in review.group:
            (picture := QPixmap()).loadFromData(question.jpeg)
            caption = self.fontMetrics().elidedText(question.caption, Qt.TextElideMode.ElideMiddle, side)
            smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            item = QListWidgetItem(QIcon(picture.scaled(side, side, *smooth)), caption)
            item.setCheckState(Qt.CheckState.Checked)
            self.view.addItem(item)
