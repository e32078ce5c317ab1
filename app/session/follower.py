"""Noticing what other programs write to the open project, as `fewcam teach` does."""

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path

FOLLOW_SECONDS = 0.5


class Follower:
    """Calls a function whenever the file has changed, whoever changed it."""

    def __init__(self, path: Path, on_change: Callable[[], None]) -> None:
        self._path, self._on_change, self._closed = path, on_change, threading.Event()
        threading.Thread(target=self._run, name="follower", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        seen = None
        while not self._closed.wait(FOLLOW_SECONDS):
            with contextlib.suppress(OSError):
                status = self._path.stat()
                if seen != (seen := (status.st_mtime_ns, status.st_size)):
                    self._on_change()
