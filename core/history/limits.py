"""Keeping a history within its age and its size, inside the transaction that would take it past them."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from .entries import HistorySettings, milliseconds

MAX_DOUBTS = 300
ROOM = 0.95
"""A full history is cut to this share of its limit, so that not every new event has to make room."""

_DAY_MS = 86_400_000


def enforce(sql: sqlite3.Connection, settings: HistorySettings, now: datetime) -> None:
    """What there is most of goes first, so that a day of good parts does not push out its few rejects."""
    for table in ("events", "doubts"):
        _remove(sql, table, "time < ?", [milliseconds(now) - settings.days * _DAY_MS])
    for _ in range(sql.execute("SELECT count(*) FROM doubts").fetchone()[0] - MAX_DOUBTS):
        commonest = "SELECT label FROM doubts GROUP BY label ORDER BY count(*) DESC LIMIT 1"
        _remove(sql, "doubts", f"label = ({commonest}) ORDER BY answered DESC, doubt, time LIMIT 1")
    if _size(sql) > (limit := settings.megabytes * 10**6):
        _shrink(sql, ROOM * limit)


def clear(sql: sqlite3.Connection) -> None:
    for table in ("events", "doubts", "pictures", "totals", "states"):
        sql.execute(f"DELETE FROM {table}")


def _shrink(sql: sqlite3.Connection, size: float) -> None:
    """The doubts and the totals may each take a quarter of the room."""
    of_doubts = "SELECT total(length(jpeg)) FROM doubts JOIN pictures ON picture = pictures.id"
    while sql.execute(of_doubts).fetchone()[0] > size / 4:
        _remove(sql, "doubts", "1 ORDER BY answered DESC, doubt, time LIMIT 1")
    of_totals = "SELECT total(length(zone) + length(label) + 30) FROM totals"
    while sql.execute(of_totals).fetchone()[0] > size / 4:
        sql.execute(f"DELETE FROM totals WHERE hour < (SELECT min(hour) FROM totals) + {_DAY_MS}")
    counts = Counter(dict(sql.execute("SELECT label, count(*) FROM events GROUP BY label")))
    while _size(sql) > size and counts.total():
        ((label, count),) = counts.most_common(1)
        counts[label] -= (some := 1 + count // 100)
        _remove(sql, "events", "label = ? ORDER BY time LIMIT ?", [label, some])


def _remove(sql: sqlite3.Connection, table: str, which: str, parameters: Sequence[object] = ()) -> None:
    """With the pictures that nothing else shows."""
    rows = sql.execute(f"SELECT id, picture FROM {table} WHERE {which}", parameters).fetchall()
    sql.executemany(f"DELETE FROM {table} WHERE id = ?", [row[:1] for row in rows])
    unused = " AND ".join(f"NOT EXISTS (SELECT 1 FROM {each} WHERE picture = :id)" for each in ("events", "doubts"))
    sql.executemany(f"DELETE FROM pictures WHERE id = :id AND {unused}", [{"id": row[1]} for row in rows if row[1]])


def _size(sql: sqlite3.Connection) -> int:
    """That the file will have, once the transaction has given back its free pages."""
    pages, free, size = (
        sql.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
