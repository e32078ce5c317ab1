"""Exporting from the window. It reads the file on a thread of its own, so that captures go on meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...core.backbones.model import Model
from ...core.errors import Cancelled
from ...core.progress import Progress
from ...core.project.exports.either import export
from ...core.project.fitting import Method, Work
from .events import Notice, Tell, Working, telling_errors


class Exporter:
    def __init__(self, device: str, tell: Tell) -> None:
        self._device, self._tell = device, tell
        self._thread = ThreadPoolExecutor(1, "exporter")
        self._cancelled = threading.Event()

    def start(self, project: Path, out: Path, at_hand: Model | None) -> None:
        self._thread.submit(self._run, project, out, at_hand, self._cancelled)

    def cancel(self) -> None:
        self._cancelled.set()
        self._cancelled = threading.Event()

    def close(self) -> None:
        """An export that is under way is finished first."""
        self._thread.shutdown()

    def _run(self, project: Path, out: Path, at_hand: Model | None, cancelled: threading.Event) -> None:
        def report(progress: Progress) -> None:
            if cancelled.is_set():
                raise Cancelled
            self._tell(Working("export", progress))

        def say(remark: object) -> None:
            self._tell(Notice(str(remark)))

        with telling_errors(self._tell):
            work = Work(say, report, self._device, at_hand=at_hand)
            self._tell(Notice(export(project, out, Method(), work, say), passing=True))
        self._tell(Working("export", None))
