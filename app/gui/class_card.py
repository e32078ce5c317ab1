"""One class in the side panel."""

from PyQt6.QtCore import QEvent, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from ...core.project.contents import MAX_NAME_LENGTH, TaughtClass
from ...core.tasks.task import Task
from ...core.text import counted
from .parts import (
    RIGHT,
    Label,
    ShrinkingLabel,
    button,
    draw_badge,
    draw_bar,
    draw_text,
    dropped_paths,
    key_of,
    menu_text,
    set_flag,
)
from .shot_strip import ShotStrip
from .tasks.catalogue import controls_of
from .theme import class_colour, em


class ClassCard(QFrame):
    chosen = pyqtSignal()
    renamed = pyqtSignal(str)
    editing_ended = pyqtSignal()
    menu_wanted = pyqtSignal(object)
    """Where, on the screen."""
    files_dropped = pyqtSignal(object)
    shots_dropped = pyqtSignal(object)

    def __init__(self, taught: TaughtClass, task: Task) -> None:
        super().__init__()
        self.taught, self._task = taught, task
        self.in_view = Label(role="strong")
        self.name, self.count = ShrinkingLabel(role="strong"), Label(role="muted")
        self.editor = _NameEditor()
        self.capture = button("Capture")
        self.more = button("…", lambda: self.menu_wanted.emit(self.more.mapToGlobal(self.more.rect().bottomLeft())))
        self.actions_button = button("", name="Actions")
        self.actions_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.score = _ScoreBar(taught.number)
        self.shots, self.adopted = ShotStrip(plays=task.rules.clips), ShotStrip()
        self.adopted_count = Label(role="muted")
        self.adopted.setSelectionMode(ShotStrip.SelectionMode.NoSelection)
        self.adopted_count.setToolTip("One waits until every other class has as many, so that no class gets ahead.")
        self.adopted.setDragEnabled(False)
        self.adopted.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        key = key_of(taught.number)
        self._empty = Label(f"Press {key or 'Enter'}, or drop pictures here.", "muted", wrap=True)
        self.capture.setToolTip(f"Tap for one shot, hold for several ({key or 'Enter'})")
        if task.rules.boxes:
            self._empty.setText(f"Draw a box, and press {key or 'the button'}.")
            self.capture.setToolTip("Give the selected box this class")
            self.shots.setToolTip("A double click opens the picture, to edit its boxes")
        elif task.rules.clips:
            self._empty.setText(f"Hold {key or 'Enter'} while you move, or drop videos here.")
            self.capture.setToolTip(
                f"Hold for as long as the movement lasts, or tap for a timed take ({key or 'Enter'})"
            )
        elif text := controls_of(task).empty_classes.get(taught.number):
            self._empty.setText(text)
        self.setObjectName("card")
        self.setAcceptDrops(True)
        self._lay_out()
        (self.score if "counts" in task.form.empty else self.in_view).hide()
        self.set_selected(False)
        self.editor.ended.connect(self._end_editing)
        self.shots.pressed.connect(self.chosen)
        self.show_class(taught)

    def show_class(self, taught: TaughtClass) -> None:
        self.taught = taught
        self.name.setText(taught.name)
        rules = self._task.rules
        amount = counted(taught.boxes, "box") if rules.boxes else counted(len(taught.shots), rules.noun)
        self.count.setText(("background · " if taught.background else "") + amount)
        self.actions_button.setText(menu_text(f"Actions: {taught.actions.summary}") if taught.actions else "")
        self.actions_button.setVisible(taught.actions is not None)
        self.adopted.show_shots(taught.adopted)
        for widget in (self.adopted_count, self.adopted):
            widget.setVisible(bool(taught.adopted))
        self.shots.show_shots(taught.shots)
        self.shots.setVisible(bool(taught.shots))
        self._empty.setVisible(not taught.shots)
        for widget, name in (
            (self, "Class"),
            (self.capture, "Capture a shot of"),
            (self.more, "More actions for"),
            (self.score, "Score of"),
            (self.shots, "Shots of"),
            (self.adopted, "Adopted shots of"),
            (self.editor, "New name for"),
        ):
            widget.setAccessibleName(f"{name} {taught.name}")

    def show_score(self, score: float | None, label: str | None) -> None:
        self.score.show_score(score)
        set_flag(self, "winning", label == self.taught.name)

    def show_count(self, count: int) -> None:
        so_far = self._task.form.momentary
        self.in_view.setText(f"{count} so far" if so_far else f"{count} in view")
        set_flag(self, "winning", count > 0 and not so_far)

    def set_selected(self, selected: bool) -> None:
        """Only the winner is highlighted. The selection is a quiet mark, and the key that acts on it."""
        set_flag(self, "selected", selected)
        verb = "Record" if self._task.rules.clips else "Capture"
        self.capture.setText("Name Box" if self._task.rules.boxes else f"{verb} ↵" if selected else verb)

    def show_adopted_rounds(self, rounds: int) -> None:
        adopted = len(self.taught.adopted)
        waiting = f", {adopted - rounds} waiting" if adopted > rounds else ""
        self.adopted_count.setText(f"Learned by watching: {adopted}{waiting}")

    def edit_name(self) -> None:
        if self._task.rules.fixed_classes:
            return
        self.editor.setText(self.taught.name)
        self.editor.selectAll()
        self.name.hide()
        self.editor.show()
        self.editor.setFocus()

    def mousePressEvent(self, a0: QMouseEvent | None) -> None:
        self.chosen.emit()

    def mouseDoubleClickEvent(self, a0: QMouseEvent | None) -> None:
        self.edit_name()

    def contextMenuEvent(self, a0: QContextMenuEvent | None) -> None:
        if a0:
            self.menu_wanted.emit(a0.globalPos())

    def dragEnterEvent(self, a0: QDragEnterEvent | None) -> None:
        if a0 and (dropped_paths(a0.mimeData()) or (isinstance(a0.source(), ShotStrip) and a0.source() != self.shots)):
            set_flag(self, "target", True)
            self._accept(a0)

    def dragMoveEvent(self, a0: QDropEvent | None) -> None:
        if a0:
            self._accept(a0)

    def dragLeaveEvent(self, a0: QEvent | None) -> None:
        set_flag(self, "target", False)

    def dropEvent(self, a0: QDropEvent | None) -> None:
        set_flag(self, "target", False)
        if a0 is None:
            return
        self._accept(a0)
        if isinstance(source := a0.source(), ShotStrip):
            self.shots_dropped.emit(source.selected)
        else:
            self.files_dropped.emit(dropped_paths(a0.mimeData()))

    def _accept(self, event: QDropEvent) -> None:
        # A file manager that is told "moved" deletes its file.
        event.setDropAction(Qt.DropAction.MoveAction if event.source() else Qt.DropAction.CopyAction)
        event.accept()

    def _end_editing(self, keep: bool) -> None:
        if self.name.isHidden():
            self.name.show()
            if self.editor.hasFocus():
                self.editing_ended.emit()
            self.editor.hide()
            if keep and self.editor.text() != self.taught.name:
                self.renamed.emit(self.editor.text())

    def _lay_out(self) -> None:
        top, middle, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(_Badge(self.taught.number))
        top.addWidget(self.name, 1)
        top.addWidget(self.editor, 1)
        top.addWidget(self.count)
        middle.addWidget(self.score, 1)
        middle.addWidget(self.in_view, 1)
        middle.addWidget(self.capture)
        middle.addWidget(self.more)
        whole.setContentsMargins(em(self, 0.6), em(self, 0.6), em(self, 0.6), 0)
        whole.setSpacing(em(self, 0.35))
        whole.addLayout(top)
        whole.addLayout(middle)
        for widget in (self.actions_button, self.shots, self._empty, self.adopted_count, self.adopted):
            whole.addWidget(widget)
        self._empty.setContentsMargins(0, 0, 0, em(self, 0.6))
        self.editor.hide()


class _NameEditor(QLineEdit):
    ended = pyqtSignal(bool)
    """Whether to keep the text."""

    def __init__(self) -> None:
        super().__init__()
        self.setMaxLength(MAX_NAME_LENGTH)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def event(self, a0: QEvent | None) -> bool:
        if isinstance(a0, QKeyEvent) and a0.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            a0.accept()  # Otherwise the window's own shortcut would have it.
            if a0.type() == QEvent.Type.KeyPress:
                self.ended.emit(a0.key() != Qt.Key.Key_Escape)
            return True
        if isinstance(a0, QFocusEvent) and a0.lostFocus() and a0.reason() != Qt.FocusReason.PopupFocusReason:
            self.ended.emit(True)
        return super().event(a0)


class _Badge(QWidget):
    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number
        self.setFixedSize(em(self, 1.6), em(self, 1.6))

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            draw_badge(painter, QRectF(self.rect()), self._number)


class _ScoreBar(QWidget):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.percent: int | None = None
        self._colour = class_colour(number)
        self.setFixedHeight(em(self))

    def show_score(self, score: float | None) -> None:
        if (percent := None if score is None else round(100 * score)) != self.percent:
            self.percent = percent
            self.update()

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        box, palette = QRectF(self.rect()), self.palette()
        inset, figure = box.height() * 0.27, self.fontMetrics().horizontalAdvance("  100%")
        with QPainter(self) as painter:
            bar = box.adjusted(0, inset, -figure, -inset)
            draw_bar(painter, bar, (self.percent or 0) / 100, self._colour, palette.mid().color())
            draw_text(painter, box, "–" if self.percent is None else f"{self.percent}%", palette.text().color(), RIGHT)
