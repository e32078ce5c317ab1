"""Counts by the hour. They are kept up with each event, and outlast the events themselves."""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

from ..text import natural_order
from .entries import local_time, milliseconds

Period = Literal["hour", "day"]

_HOUR_MS = 3_600_000
_HOUR = f"time - (time + 1000 * utc_offset) % {_HOUR_MS}"
_AMOUNT = "max(amount, recorded = '' AND label != '')"
"""An event that had no label counts once it is given one."""
_NEVER = 2**62


@dataclass(frozen=True)
class Total:
    start: datetime | date
    zone: str | None
    label: str | None
    direction: str | None
    count: int

    def as_dict(self) -> dict[str, Any]:
        """A line of `fewcam history --by hour --json`."""
        crossing = {"direction": self.direction} if self.direction else {}
        return {"time": self.start.isoformat(), "zone": self.zone, "label": self.label, "count": self.count} | crossing


def count(sql: sqlite3.Connection, event: int, sign: int) -> None:
    """Add the event to the total of its present label, or with a `sign` of -1 take it out."""
    sql.execute(
        f"""INSERT INTO totals SELECT {_HOUR}, utc_offset, zone, label, direction, ? * {_AMOUNT}
        FROM events WHERE id = ? AND {_AMOUNT} ON CONFLICT DO UPDATE SET count = count + excluded.count""",
        (sign, event),
    )


def read(sql: sqlite3.Connection, by: Period, since: datetime | None, until: datetime | None) -> list[Total]:
    """The hour that the clock repeats in autumn is two totals. `until` takes in the whole of its hour."""
    query = f"""SELECT * FROM totals WHERE hour >= :start AND hour < :end AND count > 0
        UNION ALL SELECT {_HOUR} AS hour, utc_offset, zone, label, direction, {_AMOUNT} FROM events
        WHERE time >= :start AND time < :start + {_HOUR_MS} AND hour < :start AND {_AMOUNT}"""
    span = {"start": milliseconds(since) if since else 0, "end": milliseconds(until) if until else _NEVER}
    counts, starts = Counter[tuple[Any, ...]](), dict[tuple[int, int], date]()
    for hour, offset, *key, amount in sql.execute(query, span):
        if (hour, offset) not in starts:
            starts[hour, offset] = local_time(hour, offset) if by == "hour" else local_time(hour, offset).date()
        counts[starts[hour, offset], *key] += amount
    return [
        Total(start, zone or None, label or None, direction or None, amount)
        for (start, zone, label, direction), amount in sorted(counts.items(), key=lambda each: _order(*each[0]))
    ]


def _order(start: date, zone: str, label: str, direction: str) -> tuple[Any, ...]:
    return start, natural_order(zone), natural_order(label), direction
