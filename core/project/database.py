"""The SQLite file under a project: its lock, its transactions, and its errors in plain words."""

import contextlib
import errno
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import filelock

from ..errors import ProjectError
from .migrations import APPLICATION_ID, add_missing_tables, format_of, latest_format, migrate

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "{path} is not a fewcam project.",
    sqlite3.SQLITE_CORRUPT: "{path} is damaged or cut short. Restore it from a copy.",
    sqlite3.SQLITE_FULL: "The disk that holds {path} is full, so the last change was not saved. Free some space.",
    sqlite3.SQLITE_IOERR: "The disk that holds {path} failed, is gone or is over quota. The last change was not saved.",
    sqlite3.SQLITE_READONLY: "{path} is read-only. Allow writing to it, or work on a copy.",
    sqlite3.SQLITE_BUSY: "Another program is holding {path}. Close that program and try again.",
}


class NoProject(ProjectError):
    """The file is missing or blank."""


class AlreadyOpen(ProjectError):
    """Another program has the project open for writing."""


class Database:
    """One thread at a time may use it.

    It keeps SQLite's rollback journal rather than a write-ahead log, so that between changes the one file is whole.
    """

    def __init__(self, path: Path, *, write: bool, snapshot: bool = False, guest: bool = False) -> None:
        """A `guest` may write beside the program that has the project open, which follows what it does."""
        self.path = path
        if path.is_dir():
            raise ProjectError(f"{path} is a folder, not a fewcam project.")
        if not write and not path.exists():
            raise NoProject(f"There is no project at {path}. Make one with `fewcam teach` or in the window.")
        with contextlib.ExitStack() as resources, self._plain_errors():
            if write:
                with contextlib.suppress(*[AlreadyOpen] * guest):
                    resources.enter_context(_sole_writer(path))
            # Readers also ask for write access, where the file allows it, to roll back a crashed writer's journal.
            # With its slashes escaped, a Windows share is not taken for a URI's host, which SQLite refuses.
            address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={'rwc' if write else 'rw'}"
            self._connection = resources.enter_context(contextlib.closing(_connect(address)))
            if self._is_blank():
                if not write:
                    raise NoProject(f"{path} is not a fewcam project.")
                self._connection.execute("PRAGMA auto_vacuum = FULL")
                migrate(self._connection)
            self._check_format()
            if write and not os.access(path, os.W_OK):
                raise ProjectError(_CAUSES[sqlite3.SQLITE_READONLY].format(path=path))
            if write:
                migrate(self._connection)
            elif snapshot or not add_missing_tables(self._connection):
                copy = resources.enter_context(contextlib.closing(_connect("")))  # SQLite's name for a temporary file.
                with self.reading() as original:
                    format_of(original)  # This gives up on a file that is held, where a backup would wait for ever.
                    original.backup(copy)
                self._connection = copy
                migrate(copy)
            self._write, self._version = write, self._pragma("data_version")
            self._resources = resources.pop_all()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the file. Keep it short: a writer waits for it."""
        with self._plain_errors(), self._connection:
            self._connection.execute("BEGIN")
            yield self._connection

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction, on disk by the time that the block is left."""
        if not self._write:
            raise ProjectError(f"{self.path} was opened for reading only.")
        with self._plain_errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def was_changed_by_others(self) -> bool:
        """Since this was last asked."""
        with self._plain_errors():
            before, self._version = self._version, self._pragma("data_version")
        return self._version != before

    def close(self) -> None:
        self._resources.close()

    def _is_blank(self) -> bool:
        """Whether the file is empty, or is the bare header that a crash or a full disk leaves of a project's making."""
        pages = self._pragma("page_count")
        whole = self.path.stat().st_size == pages * self._pragma("page_size")  # SQLite takes one byte for none.
        return pages <= 1 and whole and not self._pragma("application_id") and not format_of(self._connection)

    def _check_format(self) -> None:
        if self._pragma("application_id") != APPLICATION_ID or format_of(self._connection) < 1:
            raise ProjectError(f"{self.path} is not a fewcam project.")
        if format_of(self._connection) > latest_format():
            raise ProjectError(f"{self.path} was made by a newer fewcam. Update fewcam to open it.")
        with self.reading():  # SQLite pads a last page that is cut short, and says nothing.
            if self._pragma("page_count") * self._pragma("page_size") > self.path.stat().st_size:
                raise ProjectError(_CAUSES[sqlite3.SQLITE_CORRUPT].format(path=self.path))
        # Triggers and views are programs, and fewcam writes none.
        if self._connection.execute("SELECT 1 FROM sqlite_master WHERE type IN ('trigger', 'view')").fetchone():
            raise ProjectError(f"{self.path} holds SQL code that fewcam did not put there, so it was not opened.")

    def _pragma(self, name: str) -> int:
        return self._connection.execute(f"PRAGMA {name}").fetchone()[0]

    @contextlib.contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "Cannot use {path}: {error}.")
            raise ProjectError(cause.format(path=self.path, error=error)) from error
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EROFS):
                raise ProjectError(f"The folder of {self.path} is read-only. Work on a copy elsewhere.") from error
            raise ProjectError(f"Cannot write {self.path}: {error.strerror}. Choose another folder.") from error


def _connect(address: str) -> sqlite3.Connection:
    connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
    connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
    return connection


@contextlib.contextmanager
def _sole_writer(path: Path) -> Iterator[None]:
    """Hold a lock that the system drops when the process dies, however it dies."""
    lock_path = Path(f"{path.resolve()}.lock")
    lock = filelock.FileLock(lock_path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise AlreadyOpen(f"{path} is open in another fewcam window or command. Close that one first.") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # Windows refuses, and there the release removes it.
            lock_path.unlink()
        lock.release()
