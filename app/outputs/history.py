"""The history as an output. It is written on a thread of its own, so that no disk can delay an answer."""

import contextlib
import threading
from collections import deque
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ...core.errors import FewcamError
from ...core.history.entries import Doubt, Entry, Record
from ...core.history.file import HistoryFile
from ...core.history.observer import Observer, sees_objects_pass
from ...core.pipeline import ProcessedFrame
from ...core.results import Form
from ...core.text import counted
from ..notices import Notice, Notify, user_error

RETRY_SECONDS, TIDY_SECONDS = 2.0, 3600.0
MAX_WAITING, MAX_WAITING_BYTES = 50_000, 50 * 10**6
"""While nothing can be written, so many records wait, and the first of them keep so much of their pictures."""


def now() -> datetime:
    """With the system's own offset from UTC, which Windows knows too."""
    return datetime.now().astimezone()


class Recorder:
    def __init__(self, project: Path, form: Form, notify: Notify) -> None:
        self.takes_objects = sees_objects_pass(form)
        self._project, self._notify, states = project, notify, {}
        with contextlib.suppress(FewcamError), HistoryFile(project) as history:  # The thread reports any failure.
            states = history.states()
        self._observer = Observer(states)
        self._waiting: deque[Record] = deque()
        self._bytes = self._lost = 0
        self._trouble: str | None = None
        self._lock, self._closed = threading.Condition(), False
        self._thread = threading.Thread(target=self._run, name="history", daemon=True)
        self._thread.start()

    def observe(self, processed: ProcessedFrame, objects: bool) -> None:
        """`objects` says whether those that pass are being counted."""
        try:
            records = self._observer.records(processed, objects, now())
        except Exception as error:
            return self._report(error)
        with self._lock:
            for record in records:
                self._queue(record)
                self._lock.notify()

    def close(self) -> bool:
        """Returns whether everything is on disk."""
        with self._lock:
            self._closed = True
            self._lock.notify()
        self._thread.join()
        return not (self._waiting or self._lost)

    def _queue(self, record: Record) -> None:
        if len(self._waiting) >= MAX_WAITING:
            self._lost += isinstance(record, Entry)
        elif self._bytes < MAX_WAITING_BYTES:
            self._waiting.append(record)
            self._bytes += _size(record)
        elif not isinstance(record, Doubt):
            self._waiting.append(replace(record, jpeg=None) if isinstance(record, Entry) else record)

    def _run(self) -> None:
        while True:
            with self._lock:
                records, closed = list(self._waiting), self._closed
            written = self._write(records)
            with self._lock:
                for _ in records if written else ():
                    self._bytes -= _size(self._waiting.popleft())
                if closed:
                    return
                if written:
                    self._lock.wait_for(lambda: self._waiting or self._closed, TIDY_SECONDS)
                else:
                    self._lock.wait_for(lambda: self._closed, RETRY_SECONDS)

    def _write(self, records: list[Record]) -> bool:
        """The file is open only meanwhile, so that it can be moved away or deleted at any other time."""
        try:
            with HistoryFile(self._project) as history:
                history.add(records, now())
        except Exception as error:
            self._report(error)
            return False
        if self._trouble:
            lost = f" It lacks {counted(self._lost, 'event')} for which there was no room to wait." * bool(self._lost)
            self._trouble = None
            self._notify(Notice(f"The history is being kept again.{lost}", transient=not lost, about="history"))
        return True

    def _report(self, error: Exception) -> None:
        """Once for each trouble."""
        if self._trouble != repr(error):
            self._trouble = repr(error)
            self._notify(Notice(f"{user_error(error)} Recognition goes on.", error=True, about="history"))


def _size(record: Record) -> int:
    return len(record.jpeg or b"") if isinstance(record, Entry | Doubt) else 0
