"""The one control over "none of these"."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QSlider, QWidget

from ..session import events
from .parts import Label
from .tasks.catalogue import controls_of
from .theme import em

STEPS = 20


class Strictness(QWidget):
    def __init__(self, choose: Callable[[float], object]) -> None:
        super().__init__()
        self.slider, self.figure = QSlider(Qt.Orientation.Horizontal), Label(role="muted")
        self._choose, self._unconfirmed, self._can_be_off = choose, 0, True
        self.slider.setRange(0, STEPS - 1)  # The whole way would refuse everything.
        self.slider.setPageStep(2)
        self.slider.setTracking(False)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setAccessibleName("Strictness")
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderMoved.connect(lambda step: self._write(step / STEPS))
        self.figure.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.00"))
        row = QHBoxLayout(self)
        row.setContentsMargins(em(self, 0.6), 0, em(self, 0.6), em(self, 0.6))
        row.addWidget(Label("Strictness"))
        row.addWidget(self.slider, 1)
        row.addWidget(self.figure)

    def nudge(self, steps: int) -> None:
        self.slider.setValue(self.slider.value() + steps)

    def handle(self, event: events.Event) -> None:
        if isinstance(event, events.ProjectOpened):
            self._unconfirmed, self._can_be_off = 0, event.task.has_heads
            self.setToolTip(controls_of(event.task).strictness)
        elif isinstance(event, events.StrictnessChosen):
            self._unconfirmed = max(self._unconfirmed - 1, 0)
            if not self._unconfirmed:  # The echo of an earlier move must not drag the slider back.
                self.slider.blockSignals(True)
                self.slider.setValue(round(STEPS * event.strictness))
                self.slider.blockSignals(False)
                self._write(event.strictness)

    def _moved(self, step: int) -> None:
        self._unconfirmed += 1
        self._write(step / STEPS)
        self._choose(step / STEPS)

    def _write(self, strictness: float) -> None:
        self.figure.setText(f"{strictness:.2f}" if strictness or not self._can_be_off else "Off")
