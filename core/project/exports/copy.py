"""A copy of a project's file, which is whole even while the project is being taught."""

import contextlib
import shutil
import sqlite3
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import IO

from ...errors import ProjectError
from .. import tables
from ..database import Database


def write_copy(project: Path, out: IO[bytes], *, keep_addresses: bool) -> None:
    """An action's web address may have a key in its path, so only someone who may know that gets the addresses."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            with contextlib.closing(sqlite3.connect(path := Path(folder, "copy"))) as copy:
                with contextlib.closing(Database(project, write=False)) as original, original.reading() as sql:
                    actions = tables.actions(sql)
                    sql.backup(copy)
                if not keep_addresses and any(each.address for each in actions.values()):
                    rows = [(replace(each, address="", post=False).to_json(), key) for key, each in actions.items()]
                    copy.executemany("UPDATE actions SET settings = ? WHERE class = ?", rows)
                    copy.executescript("VACUUM")  # No trace of the old rows stays in the file.
            with path.open("rb") as file:
                shutil.copyfileobj(file, out)
    except (OSError, sqlite3.Error) as error:
        raise ProjectError(f"Cannot make a copy of the project: {getattr(error, 'strerror', error)}.") from error
