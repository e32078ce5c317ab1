"""A project's history. Every change is on disk when its method returns."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from . import limits, totals
from .database import HistoryDatabase, history_path
from .entries import Doubt, Entry, HistorySettings, Record, State, local_time, milliseconds, offset_of

PAGE = 2000
_COLUMNS = "time, utc_offset, zone, label, direction, amount, score, answer, boxes, recorded"


class Waiting(NamedTuple):
    """A doubt that has had no answer yet."""

    id: int
    zone: str | None
    label: str | None
    doubt: float


class HistoryFile:
    def __init__(self, project: Path) -> None:
        """Of that project. It is created if it is missing."""
        self.database = HistoryDatabase(history_path(project))

    @classmethod
    def if_made(cls, project: Path) -> Self | None:
        return cls(project) if history_path(project).exists() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def settings(self) -> HistorySettings:
        with self.database.reading() as sql:
            return _settings(sql)

    def change_settings(self, now: datetime, **changes: Any) -> HistorySettings:
        """Lower limits take effect at once."""
        with self.database.writing() as sql:
            settings = replace(_settings(sql), **changes)
            sql.execute("UPDATE settings SET recording = ?, days = ?, megabytes = ?", astuple(settings))
            limits.enforce(sql, settings, now)
        return settings

    def add(self, records: Iterable[Record], now: datetime) -> None:
        """All of them or none. With no records, it only removes what has grown too old."""
        with self.database.writing() as sql:
            for record in records:
                _insert(sql, record)
            limits.enforce(sql, _settings(sql), now)

    def clear(self) -> None:
        with self.database.writing() as sql:
            limits.clear(sql)

    def states(self) -> dict[str | None, Any]:
        with self.database.reading() as sql:
            return {zone or None: json.loads(state) for zone, state in sql.execute("SELECT * FROM states")}

    def entries(self, since: datetime | None = None) -> Iterator[Entry]:
        """The oldest first. They are read a page at a time, so that a slow reader holds up no recording."""
        after = milliseconds(since) if since else 0, 0
        while page := self._entries("(time, id) > (?, ?) ORDER BY time, id LIMIT ?", *after, PAGE):
            yield from page
            after = milliseconds(page[-1].time), page[-1].id

    def latest(self, since: datetime, until: datetime, label: str | None, limit: int) -> list[Entry]:
        """The newest first: those of that label, or of any."""
        which, labels = "label = ? AND " * (label is not None), [] if label is None else [label]
        span = milliseconds(since), milliseconds(until)
        return self._entries(
            f"{which}time >= ? AND time < ? ORDER BY time DESC, id DESC LIMIT ?", *labels, *span, limit
        )

    def entry(self, event: int) -> Entry | None:
        return next(iter(self._entries("id = ?", event)), None)

    def totals(
        self, by: totals.Period, since: datetime | None = None, until: datetime | None = None
    ) -> list[totals.Total]:
        with self.database.reading() as sql:
            return totals.read(sql, by, since, until)

    def picture_of_event(self, event: int) -> bytes | None:
        return self._jpeg("events", event)

    def picture_of_doubt(self, doubt: int) -> bytes | None:
        return self._jpeg("doubts", doubt)

    def waiting(self) -> list[Waiting]:
        """The most doubtful first."""
        with self.database.reading() as sql:
            rows = sql.execute("SELECT id, zone, label, doubt FROM doubts WHERE NOT answered ORDER BY doubt DESC, id")
            return [Waiting(number, zone or None, label or None, doubt) for number, zone, label, doubt in rows]

    def same_picture(self, events: Iterable[int], doubts: Iterable[int]) -> tuple[list[int], list[int]]:
        """The events that show one of these doubts' pictures, and the waiting doubts that show one of these events'."""
        join = "FROM events JOIN doubts USING (picture) WHERE {}.id IN (SELECT value FROM json_each(?))"
        with self.database.reading() as sql:
            shown = sql.execute(f"SELECT events.id {join.format('doubts')}", [json.dumps([*doubts])]).fetchall()
            asked = sql.execute(f"SELECT doubts.id {join.format('events')} AND NOT answered", [json.dumps([*events])])
            return [event for (event,) in shown], [doubt for (doubt,) in asked]

    def correct(self, labels: Mapping[int, str | None], answered: Mapping[int, bool]) -> None:
        """Relabel events, which moves them in the totals, and take doubts out of the queue or put them back."""
        with self.database.writing() as sql:
            for event, label in labels.items():
                totals.count(sql, event, -1)
                sql.execute("UPDATE events SET label = ? WHERE id = ?", (label or "", event))
                totals.count(sql, event, 1)
            sql.executemany("UPDATE doubts SET answered = ? WHERE id = ?", [row[::-1] for row in answered.items()])

    def _jpeg(self, table: str, row: int) -> bytes | None:
        with self.database.reading() as sql:
            query = f"SELECT jpeg FROM pictures WHERE id = (SELECT picture FROM {table} WHERE id = ?)"
            return (found := sql.execute(query, (row,)).fetchone()) and found[0]

    def _entries(self, which: str, *parameters: object) -> list[Entry]:
        from ..boxes import Box, as_corners  # It loads NumPy, which takes far longer than reading the totals.

        with self.database.reading() as sql:
            rows = sql.execute(f"SELECT id, {_COLUMNS} FROM events WHERE {which}", parameters).fetchall()
        return [
            Entry(
                local_time(time, offset),
                zone or None,
                label or None,
                score,
                json.loads(answer),
                direction or None,
                amount,
                tuple(Box(name, as_corners(corners)) for name, corners in json.loads(boxes)),
                id=event,
                recorded=recorded or None,
            )
            for event, time, offset, zone, label, direction, amount, score, answer, boxes, recorded in rows
        ]


def _settings(sql: sqlite3.Connection) -> HistorySettings:
    recording, days, megabytes = sql.execute("SELECT * FROM settings").fetchone()
    return HistorySettings(bool(recording), days, megabytes)


def _insert(sql: sqlite3.Connection, record: Record) -> None:
    zone = record.zone or ""
    match record:
        case State(state=state):
            sql.execute("INSERT OR REPLACE INTO states VALUES (?, ?)", (zone, json.dumps(state)))
        case Doubt(time, _, label, doubt, jpeg):
            row = milliseconds(time), zone, label or "", doubt, _picture(sql, jpeg)
            sql.execute("INSERT OR IGNORE INTO doubts (time, zone, label, doubt, picture) VALUES (?, ?, ?, ?, ?)", row)
        case Entry(time, _, label, score, answer, direction, amount, boxes, jpeg):
            row = milliseconds(time), offset_of(time), zone, label or "", direction or "", amount, score
            row += json.dumps(answer), json.dumps([(box.label, box.corners) for box in boxes]), label or ""
            insert = f"INSERT INTO events ({_COLUMNS}, picture) VALUES ({', '.join('?' * 11)})"
            totals.count(sql, sql.execute(insert, (*row, jpeg and _picture(sql, jpeg))).lastrowid or 0, 1)


def _picture(sql: sqlite3.Connection, jpeg: bytes) -> int:
    """The events of one frame share its picture."""
    digest = hashlib.sha256(jpeg).digest()[:16]
    sql.execute("INSERT OR IGNORE INTO pictures (digest, jpeg) VALUES (?, ?)", (digest, jpeg))
    return sql.execute("SELECT id FROM pictures WHERE digest = ?", (digest,)).fetchone()[0]
