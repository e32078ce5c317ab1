"""The list of classes, and which of them is selected."""

from functools import partial

from PyQt6.QtCore import QPoint, Qt, QTimer, pyqtSignal
from PyQt6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from ...core.project.contents import Contents, TaughtClass, default_name, free_number
from ...core.results import Prediction
from ...core.tasks.catalogue import DEFAULT_TASK
from ..session import commands, events
from .actions_dialog import ActionsDialog
from .bridge import Bridge
from .class_card import ClassCard
from .parts import Label, button
from .shutter import Shutter
from .strictness import Strictness
from .theme import em
from .welcome import Welcome


class ClassPanel(QWidget):
    selection_changed = pyqtSignal()
    menu_wanted = pyqtSignal(QPoint)
    finished = pyqtSignal()
    """The keyboard's focus should go back to the preview."""

    def __init__(self, bridge: Bridge, shutter: Shutter) -> None:
        super().__init__()
        self.task = DEFAULT_TASK
        self.cards: dict[int, ClassCard] = {}
        self.selected: ClassCard | None = None
        self.add_button = button("Add Class", self.add_class)
        self.strictness = Strictness(partial(bridge.submit, commands.choose_strictness))
        self.tools = QHBoxLayout()
        """A row for the window's buttons."""
        self._bridge, self._shutter = bridge, shutter
        self._expected: set[int] = set()
        """Classes that are shown ahead of the project's word, so that the very next key can act on them."""
        self.welcome = Welcome()
        self._list, self._scroll = QVBoxLayout(), QScrollArea()
        self._lay_out()

    @property
    def selected_shots(self) -> list[int]:
        return self.selected.shots.selected if self.selected else []

    @property
    def capture_target(self) -> int:
        return self.selected.taught.number if self.selected else 1

    def handle(self, event: events.Event) -> None:
        self.strictness.handle(event)
        match event:
            case events.ProjectOpened(task=task):
                self.task = task
                self.welcome.show_task(task)
                self.add_button.setVisible(not task.rules.fixed_classes)
                self._expected.clear()
                self._show_contents(Contents())
            case events.ContentsChanged(contents):
                self._show_contents(contents)
            case events.Notice(error=True):
                for number in self._expected:
                    self._remove(number)
                self._expected.clear()
            case events.Answer():
                self._show_prediction(event.prediction)
            case events.SourceState():
                self._show_prediction(Prediction())

    def add_class(self) -> None:
        number = free_number(self.cards)
        self.expect(number)
        self._bridge.submit(commands.add_class, number)

    def expect(self, number: int) -> None:
        """Select the class that a command has just been sent about."""
        if number not in self.cards:
            if self.task.rules.fixed_classes:
                return
            self._expected.add(number)
            self._add(TaughtClass(number, default_name(number, [c.taught.name for c in self.cards.values()]), ()))
        self.select(self.cards[number])

    def select(self, card: ClassCard | None) -> None:
        if card is self.selected:
            return
        if self.selected:
            self.selected.set_selected(False)
            self.selected.shots.clearSelection()
        self.selected = card
        if card:
            card.set_selected(True)
            self._reveal.start()  # A new card has no place until the layout has run.
        self.selection_changed.emit()

    def edit_actions(self) -> None:
        if self.selected:
            ActionsDialog(self, self._bridge, self.selected.taught, self.task.form).open()

    def select_neighbour(self, step: int) -> None:
        if self.selected:
            numbers = sorted(self.cards)
            self.select(self.cards[numbers[(numbers.index(self.selected.taught.number) + step) % len(numbers)]])
            self.finished.emit()

    def select_shot(self) -> None:
        """Put the keyboard in the selected class's thumbnails."""
        if self.selected and self.selected.taught.shots:
            self.selected.shots.setFocus()
            self.selected.shots.setCurrentRow(0)

    def reveal_shot(self, shot: int) -> None:
        """Select it, so that Delete or Move Shots To acts on it."""
        for card in self.cards.values():
            card.shots.select(shot)

    def _show_prediction(self, prediction: Prediction) -> None:
        """Scores compare the taught classes only, so beside “None of these” they would mislead."""
        for card in self.cards.values():
            if "counts" in self.task.form.empty:
                card.show_count((prediction.counts or {}).get(card.taught.name, 0))
                continue
            card.show_score(prediction.scores.get(card.taught.name) if prediction.label else None, prediction.label)

    def _show_contents(self, contents: Contents) -> None:
        classes = {entry.number: entry for entry in contents.classes}
        rounds = contents.adopted_rounds
        self._expected -= classes.keys()
        for number, taught in classes.items():
            if number not in self.cards:
                self._add(taught)
            elif taught != self.cards[number].taught:
                self.cards[number].show_class(taught)
            self.cards[number].show_adopted_rounds(rounds)
        for number in self.cards.keys() - classes.keys() - self._expected:
            self._remove(number)
        if self.selected is None and self.cards:
            self.select(self.cards[min(self.cards)])
        self.selection_changed.emit()

    def _add(self, taught: TaughtClass) -> None:
        # A name that is still being typed when the project changes must not go to the next project.
        number, submit = taught.number, partial(self._bridge.submit_for, self._bridge.project_id)
        card = self.cards[number] = ClassCard(taught, self.task)
        self._list.insertWidget(sorted(self.cards).index(number), card)
        self.welcome.hide()
        card.chosen.connect(lambda: self.select(card))
        card.shots.itemSelectionChanged.connect(lambda: self._shots_selected(card))
        card.menu_wanted.connect(lambda place: (self.select(card), self.menu_wanted.emit(place)))
        card.actions_button.clicked.connect(lambda: (self.select(card), self.edit_actions()))
        card.editing_ended.connect(self.finished)
        card.renamed.connect(lambda name: submit(commands.rename_class, number, name))
        card.files_dropped.connect(lambda paths: submit(commands.add_files, paths, number))
        card.shots_dropped.connect(lambda shots: submit(commands.move_shots, shots, number))
        if self.task.rules.boxes:
            card.shots.opened.connect(lambda shot: submit(commands.open_scene, shot))
        card.capture.pressed.connect(lambda: self._shutter.press(number))
        card.capture.released.connect(lambda: self._shutter.release(number))

    def _shots_selected(self, card: ClassCard) -> None:
        if card.shots.selected:
            self.select(card)
        self.selection_changed.emit()

    def _remove(self, number: int) -> None:
        card = self.cards.pop(number)
        if card.isAncestorOf(self.focusWidget()):
            self.finished.emit()
        if card is self.selected:
            self.select(self.cards.get(min(self.cards, key=lambda other: abs(other - number), default=0)))
        self._list.removeWidget(card)
        card.hide()
        card.deleteLater()
        self.welcome.setVisible(not self.cards)

    def _lay_out(self) -> None:
        gap = em(self, 0.6)
        heading, inner, whole = QHBoxLayout(), QWidget(), QVBoxLayout(self)
        heading.setContentsMargins(gap, gap, gap, 0)
        heading.addWidget(Label("Classes", "strong"), 1)
        heading.addWidget(self.add_button)
        self._list.setContentsMargins(gap, 0, gap, gap)
        self._list.setSpacing(em(self, 0.45))
        self._list.addWidget(self.welcome)
        self._list.addStretch(1)
        inner.setLayout(self._list)
        self._scroll.setWidget(inner)
        self._scroll.setWidgetResizable(True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(gap)
        whole.addLayout(heading)
        whole.addWidget(self._scroll)
        self.tools.setContentsMargins(gap, 0, gap, 0)
        whole.addLayout(self.tools)
        whole.addWidget(self.strictness)
        self.setFixedWidth(em(self, 20))
        self.setAccessibleName("Classes")
        self._reveal = QTimer(self)
        self._reveal.setSingleShot(True)
        self._reveal.setInterval(50)
        self._reveal.timeout.connect(lambda: self.selected and self._scroll.ensureWidgetVisible(self.selected, 0, gap))
