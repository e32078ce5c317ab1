"""Switching the history on and off. Runs on the project worker."""

from dataclasses import replace
from typing import Any

from ....core.history.database import history_path
from ....core.history.entries import HistorySettings
from ....core.history.file import HistoryFile
from ....core.workflow.project import Project
from ...notices import reporting_errors
from ...outputs.history import Recorder, now
from ..events import Publish
from ..inference import InferenceLoop
from .events import HistoryChanged


class Keeper:
    """The switch is in the history's own file, so a project that is passed on records nothing."""

    def __init__(self, project: Project, inference: InferenceLoop, publish: Publish) -> None:
        self.settings, self.is_whole = HistorySettings(), True
        self._project, self._inference, self._publish = project, inference, publish

    def start(self, recording: bool | None) -> None:
        """As it was left, unless `recording` says otherwise. A history that cannot be used stops nothing else."""
        with reporting_errors(self._publish):
            if history_path(self._project.path).exists():
                self._store()
        with reporting_errors(self._publish):
            self.change(**{} if recording in (None, self.settings.recording) else {"recording": recording})

    def change(self, **changes: Any) -> None:
        """A switch holds for now even if it cannot be stored."""
        self.settings = replace(self.settings, **changes)
        try:
            if changes:
                self._store(**changes)
        finally:
            self.record(self.settings.recording)
            self._publish(HistoryChanged(self.settings))

    def record(self, recording: bool) -> None:
        """For this session only. It starts afresh, with the project's present task."""
        recorder, self._inference.recorder = self._inference.recorder, None
        if recorder:
            self.is_whole &= recorder.close()
        if recording:
            self._inference.recorder = Recorder(self._project.path, self._project.task.form, self._publish)

    def clear(self) -> None:
        self.record(False)
        try:
            if history := HistoryFile.if_made(self._project.path):
                with history:
                    history.clear()
        finally:
            self.change()

    def _store(self, **changes: Any) -> None:
        with HistoryFile(self._project.path) as history:
            self.settings = history.change_settings(now(), **changes)
