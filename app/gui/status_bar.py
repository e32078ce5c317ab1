"""The foot of the window: the source, long work, and what the model is running on."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

from PyQt6.QtWidgets import QHBoxLayout, QProgressBar, QStatusBar, QWidget

from ...core.progress import Progress
from ...core.text import counted
from ..session import events
from ..time_left import TimeLeft
from .parts import ShrinkingLabel, button
from .theme import em

MESSAGE_MS = 5000
_TIMING_SECONDS = 0.5


class JobBar(QWidget):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.text, self.bar, self.cancel = ShrinkingLabel(), QProgressBar(), button("Cancel", cancel)
        self._time_left = TimeLeft()
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(em(self, 8))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, em(self, 0.6), 0)
        for widget in (self.text, self.bar, self.cancel):
            layout.addWidget(widget)
        self.cancel.setStyleSheet("padding-top: 0; padding-bottom: 0")
        self.hide()

    def show_progress(self, progress: Progress | None) -> None:
        self.setVisible(progress is not None)
        left = self._time_left(progress, time.monotonic())
        if progress:
            self.text.setText(f"{progress.text}, {left}" if left else progress.text)
            self.bar.setAccessibleName(progress.text)
            self.bar.setMaximum(1000 if progress.total else 0)  # A download's bytes could overflow it.
            self.bar.setValue(1000 * progress.done // progress.total if progress.total else 0)


class StatusBar(QStatusBar):
    def __init__(self, cancel: Callable[[events.Job], object]) -> None:
        super().__init__()
        self.jobs = {job: JobBar(partial(cancel, job)) for job in get_args(events.Job)}
        self.activity, self.model = ShrinkingLabel(role="muted"), ShrinkingLabel(role="muted")
        self._source = self._outputs = self._watching = self._backlog = self._model = self._history = ""
        self._timings: list[float] = []
        self._timed_at, self._has_crops = 0.0, True
        self.setSizeGripEnabled(False)
        self.setContentsMargins(em(self, 0.5), 0, em(self, 0.5), 0)
        self.setMinimumHeight(em(self, 1.7))
        self.addWidget(self.activity, 1)
        for widget in (*self.jobs.values(), self.model):
            self.addPermanentWidget(widget)

    def handle(self, event: events.Event) -> None:
        match event:
            case events.Working(job, progress):
                self.jobs[job].show_progress(progress)
            case events.Notice(text, transient=True):
                self.showMessage(text, MESSAGE_MS)
            case events.SourceState(title=title):
                self._source = title
            case events.OutputsChosen(targets):
                names = ", ".join(Path(each.place).name if each.is_file else each.title for each in targets)
                self._outputs = f"sending to {names}" if names else ""
            case events.HistoryChanged(settings):
                self._history = "keeping a history" if settings.recording else ""
            case events.PseudoLabeling(enabled):
                self._watching = "learning by watching" if enabled else ""
            case events.Backlog(shots):
                self._backlog = f"refining {counted(shots, 'shot')}" if shots else ""
            case events.ProjectOpened(task=task):
                self._backlog, self._has_crops = "", "crops" in task.options
                self.model.clear()
            case events.ModelInUse(device=device, backbones=backbones, crops=crops):
                self._model = (
                    f"{device.upper()} · {' + '.join(backbones)}" + f" · {counted(crops, 'crop')}" * self._has_crops
                )
                self._timings, self._timed_at = [], 0.0
                self.model.setText(self._model)
            case events.Answer(milliseconds=milliseconds):
                self._show_timing(milliseconds)
            case _:
                return
        parts = self._source, self._outputs, self._history, self._watching, self._backlog
        self.activity.setText(" · ".join(filter(None, parts)))

    def _show_timing(self, milliseconds: float) -> None:
        """As an average, or it would change too fast to read."""
        self._timings.append(milliseconds)
        if time.monotonic() > self._timed_at + _TIMING_SECONDS:
            self.model.setText(f"{self._model} · {sum(self._timings) / len(self._timings):.0f} ms")
            self._timings, self._timed_at = [], time.monotonic()
