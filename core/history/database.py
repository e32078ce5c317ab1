"""The SQLite file under a history, with its errors in plain words."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ..errors import FewcamError
from ..project.migrations import format_of
from .migrations import APPLICATION_ID, MIGRATIONS, migrate

_AFRESH = "Move it away, and a new one is started."
_CAUSES = {
    sqlite3.SQLITE_NOTADB: "{path} is not a fewcam history. " + _AFRESH,
    sqlite3.SQLITE_CORRUPT: "The history {path} is damaged. " + _AFRESH,
    sqlite3.SQLITE_FULL: "The disk that holds the history {path} is full. Free some space.",
    sqlite3.SQLITE_IOERR: "The disk that holds the history {path} failed, is gone or is over quota.",
    sqlite3.SQLITE_READONLY: "The history {path} is read-only, or has been moved.",
    sqlite3.SQLITE_CANTOPEN: "Cannot open the history {path}. Is its folder read-only?",
    sqlite3.SQLITE_BUSY: "Another program is holding the history {path}.",
}


class HistoryError(FewcamError):
    """A history file that cannot be read or written."""


def history_path(project: Path) -> Path:
    return Path(f"{project.resolve()}.history")


class HistoryDatabase:
    """Created if it is missing. Several programs may write to it, but each instance is for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._plain_errors(), contextlib.ExitStack() as on_failure:
            self._sql = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            on_failure.callback(self._sql.close)
            self._sql.executescript("PRAGMA trusted_schema = OFF; PRAGMA secure_delete = ON;")
            with self.reading() as sql:
                kinds = {kind for (kind,) in sql.execute("SELECT type FROM sqlite_master")}
                (application,), version = sql.execute("PRAGMA application_id").fetchone(), format_of(sql)
            if not kinds:
                self._sql.execute("PRAGMA auto_vacuum = FULL")
            elif application != APPLICATION_ID or kinds & {"trigger", "view"}:
                raise HistoryError(_CAUSES[sqlite3.SQLITE_NOTADB].format(path=path))
            if version > len(MIGRATIONS):
                raise HistoryError(f"{path} was made by a newer fewcam. Update fewcam to open it.")
            migrate(self._sql)
            on_failure.pop_all()

    def reading(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """Keep it short: a writer waits for it."""
        return self._transaction("BEGIN")

    def writing(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN IMMEDIATE")

    def close(self) -> None:
        self._sql.close()

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._plain_errors(), self._sql:
            self._sql.execute(begin)
            yield self._sql

    @contextlib.contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "Cannot use the history {path}: {error}.")
            raise HistoryError(cause.format(path=self.path, error=error)) from error
