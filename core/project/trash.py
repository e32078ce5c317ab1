"""Where removed shots and unused media wait for an undo.

They wait in SQLite's temporary tables. Those share the project's transactions, lie outside its file, and are gone when
the program ends, however it ends.
"""

import json
import sqlite3
from collections.abc import Iterable

_SHOT_COLUMNS = {"shots": "id", "pictures": "shot", "features": "shot"}
"""The tables that hold something of a shot, with the column that names it."""
_REMOVED = "SELECT id FROM shots WHERE class IS NULL AND id NOT IN (SELECT shot FROM scenes)"
_USED = "EXISTS (SELECT 1 FROM actions WHERE instr(settings, digest))"


def create(sql: sqlite3.Connection) -> None:
    sql.execute("CREATE TEMPORARY TABLE trash_media (digest TEXT PRIMARY KEY, data BLOB NOT NULL)")
    for table, column in _SHOT_COLUMNS.items():
        sql.execute(f"CREATE TEMPORARY TABLE trash_{table} AS SELECT * FROM {table} WHERE 0")
        sql.execute(f"CREATE INDEX trash_{table}_by_shot ON trash_{table} ({column})")


def restore(sql: sqlite3.Connection, shots: Iterable[int]) -> None:
    """Put back any of these shots that are in the trash, with no class yet."""
    chosen = (json.dumps(list(shots)),)
    for table, column in _SHOT_COLUMNS.items():
        rows = f"FROM trash_{table} WHERE {column} IN (SELECT value FROM json_each(?))"
        sql.execute(f"INSERT INTO {table} SELECT * {rows}", chosen)
        sql.execute(f"DELETE {rows}", chosen)


def sweep(sql: sqlite3.Connection) -> None:
    """Leave in the file exactly the shots that have a class or are scenes, and the media that actions use."""
    for table, column in _SHOT_COLUMNS.items():
        sql.execute(f"INSERT INTO trash_{table} SELECT * FROM {table} WHERE {column} IN ({_REMOVED})")
    sql.execute(f"DELETE FROM shots WHERE id IN ({_REMOVED})")
    for source, target, moving in (("media", "trash_media", f"NOT {_USED}"), ("trash_media", "media", _USED)):
        sql.execute(f"INSERT OR IGNORE INTO {target} SELECT * FROM {source} WHERE {moving}")
        sql.execute(f"DELETE FROM {source} WHERE {moving}")


def add_media(sql: sqlite3.Connection, digest: str, data: bytes) -> None:
    sql.execute("INSERT OR IGNORE INTO trash_media VALUES (?, ?)", (digest, data))


def media(sql: sqlite3.Connection, digest: str) -> bytes | None:
    """From the file, or from the trash."""
    query = "SELECT data FROM (SELECT * FROM media UNION ALL SELECT * FROM trash_media) WHERE digest = ?"
    row = sql.execute(query, (digest,)).fetchone()
    return row and row[0]
