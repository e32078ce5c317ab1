"""Exporting on a thread of its own, which only reads the file, so that captures go on meanwhile."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from ....core.backbones.model import Model
from ....core.errors import Cancelled
from ....core.progress import Progress
from ....core.workflow.exporting import export_project
from ....core.workflow.fitting import FitContext, Overrides
from ...notices import Notice
from ..events import Publish, Working


class Exporter:
    """Each export reads a snapshot of the project, which it takes as it starts."""

    def __init__(self, device: str, publish: Publish) -> None:
        self._device, self._publish = device, publish
        self._thread = ThreadPoolExecutor(1, "exporter")
        self._cancelled = threading.Event()
        self._last: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def start(self, project: Path, out: Path, loaded_model: Model | None, format: str | None) -> Future[None]:
        self._last = self._thread.submit(self._run, project, out, loaded_model, format, self._cancelled)
        return self._last

    def cancel(self) -> None:
        self._cancelled.set()
        self._cancelled = threading.Event()

    def close(self) -> None:
        """Exports that have been started are finished first."""
        self._thread.shutdown()

    def _run(
        self, project: Path, out: Path, loaded_model: Model | None, format: str | None, cancelled: threading.Event
    ) -> None:
        def report(progress: Progress) -> None:
            if cancelled.is_set():
                raise Cancelled("The export was stopped.")
            self._publish(Working("export", progress))

        def say(remark: object) -> None:
            self._publish(Notice(str(remark)))

        try:
            context = FitContext(say, report, self._device, loaded_model=loaded_model)
            self._publish(Notice(export_project(project, out, Overrides(), context, say, format), transient=True))
        finally:
            self._publish(Working("export", None))
