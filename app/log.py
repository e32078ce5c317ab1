"""The log: every message and every traceback, in a file that a user can send with a report."""

import contextlib
import logging
import os
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from .addresses import scrubbed

MAX_BYTES, OLD_FILES = 10**6, 2

logger = logging.getLogger("fewcam")


class _WithoutSecrets(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return scrubbed(super().format(record))


class _LogFile(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        """Open only while writing, since Windows would not let another fewcam rotate an open file."""
        with contextlib.suppress(OSError):
            Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
            super().emit(record)
            if self.stream:
                stream, self.stream = self.stream, None  # pyright: ignore[reportAttributeAccessIssue]
                stream.close()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full or read-only disk must not stop the work, nor bury its messages."""


def log_path() -> Path:
    return Path(os.environ.get("FEWCAM_HOME") or platformdirs.user_log_path("fewcam", appauthor=False)) / "fewcam.log"


def start_log() -> None:
    handler = _LogFile(log_path(), "a", MAX_BYTES, OLD_FILES, "utf-8", delay=True, errors="backslashreplace")
    handler.setFormatter(_WithoutSecrets("%(asctime)s %(process)d %(levelname)s %(message)s"))
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)


def log_fault(error: BaseException) -> str:
    """Keeps the traceback of an error that fewcam did not expect. Returns what to tell the user."""
    import platform

    from ..core.libraries import installed

    system = f"fewcam {installed('fewcam')}, Python {platform.python_version()}, {platform.platform()}"
    logger.error("Unexpected error in %s", system, exc_info=error)
    what = scrubbed(repr(error))
    return f"fewcam met a fault of its own: {what}. What was saved is safe. The details are in {log_path()}."
