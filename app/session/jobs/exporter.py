"""Exporting from the window. It reads the file on a thread of its own, so that captures go on meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ....core.backbones.model import Model
from ....core.errors import Cancelled
from ....core.progress import Progress
from ....core.project.exports.export import export_project
from ....core.project.fitting import Method, Work
from ..events import Notice, Publish, Working, reporting_errors


class Exporter:
    def __init__(self, device: str, publish: Publish) -> None:
        self._device, self._publish = device, publish
        self._thread = ThreadPoolExecutor(1, "exporter")
        self._cancelled = threading.Event()

    def start(self, project: Path, out: Path, loaded_model: Model | None) -> None:
        self._thread.submit(self._run, project, out, loaded_model, self._cancelled)

    def cancel(self) -> None:
        self._cancelled.set()
        self._cancelled = threading.Event()

    def close(self) -> None:
        """An export that is under way is finished first."""
        self._thread.shutdown()

    def _run(self, project: Path, out: Path, loaded_model: Model | None, cancelled: threading.Event) -> None:
        def report(progress: Progress) -> None:
            if cancelled.is_set():
                raise Cancelled
            self._publish(Working("export", progress))

        def say(remark: object) -> None:
            self._publish(Notice(str(remark)))

        with reporting_errors(self._publish):
            work = Work(say, report, self._device, loaded_model=loaded_model)
            self._publish(Notice(export_project(project, out, Method(), work, say), passing=True))
        self._publish(Working("export", None))
