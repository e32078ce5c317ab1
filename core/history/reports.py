"""The history as lines of text and as a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from pathlib import Path

from ..errors import UsageError
from ..files import replacing
from ..text import as_cell
from .database import HistoryError
from .entries import Entry
from .totals import Total

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def midnight(day: date) -> datetime:
    """By the system's own clock, so that a day of 23 or 25 hours is whole."""
    return datetime.combine(day, time()).astimezone()


def parse_since(text: str, now: datetime) -> datetime:
    word = text.strip().lower()
    try:
        if word in ("today", "yesterday"):
            return midnight(now.date() - timedelta(days=word == "yesterday"))
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", word):
            return now - timedelta(**{_UNITS[ago[2]]: float(ago[1])})
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", word):
            return datetime.combine(now.date(), time(*map(int, word.split(":")))).astimezone()  # pyright: ignore
        given = datetime.fromisoformat(word.upper())
        # The local clock of Windows starts in 1970.
        return given if given.tzinfo else max(given, datetime(1971, 1, 1)).astimezone()
    except (ValueError, OverflowError, OSError):
        forms = "today, yesterday, 06:00, 2026-03-29, 2026-03-29T06:00, or an age such as 90m, 12h or 7d"
        raise UsageError(f"“{text}” is not a time. Give {forms}.") from None


def as_cells(row: Entry | Total) -> list[str]:
    """For a person to read."""
    if isinstance(row, Total):
        start = f"{row.start:%Y-%m-%d %H:%M %z}" if isinstance(row.start, datetime) else str(row.start)
        figure = str(row.count)
    else:
        start, figure = f"{row.time:%Y-%m-%d %H:%M:%S}", "" if row.score is None else f"{row.score:.0%}"
    return [start, *filter(None, [row.zone]), row.label or "-", *filter(None, [row.direction]), figure]


def write_events(path: Path, entries: Iterable[Entry]) -> int:
    def cells(entry: Entry) -> list[object]:
        score, values = entry.score and round(entry.score, 4), entry.values
        origin = (
            entry.answer.get("source"),
            entry.answer.get("frame"),
            values and json.dumps(values, ensure_ascii=False),
        )
        return [_clock(entry.time), entry.zone, entry.label, score, entry.direction, _hours_ahead(entry.time), *origin]

    header = ["time", "zone", "label", "score", "direction", "utc_offset", "source", "frame", "values"]
    return _write(path, header, ([cell if cell != {} else None for cell in cells(entry)] for entry in entries))


def write_totals(path: Path, totals: Iterable[Total]) -> int:
    rows = ([_clock(t.start), t.zone, t.label, t.count, t.direction, _hours_ahead(t.start)] for t in totals)
    return _write(path, ["time", "zone", "label", "count", "direction", "utc_offset"], rows)


def _clock(when: date) -> str:
    """A spreadsheet takes a time with an offset for plain text."""
    return f"{when:%Y-%m-%d %H:%M:%S}" if isinstance(when, datetime) else str(when)


def _hours_ahead(when: date) -> float | None:
    return (when.utcoffset() or timedelta()) / timedelta(hours=1) if isinstance(when, datetime) else None


def _write(path: Path, header: list[str], rows: Iterable[list[object]]) -> int:
    """Returns the number of rows."""
    if path.exists() and path.suffix.lower() != ".csv":
        raise UsageError(f"{path} is there already, and is no CSV file, so it was left as it is. Choose another name.")
    written = 0
    try:
        # Without the byte order mark, Excel garbles accents.
        with replacing(path) as scratch, scratch.open("w", -1, "utf-8-sig", "backslashreplace", newline="") as file:
            (writer := csv.writer(file)).writerow(header)
            for row in rows:
                writer.writerow(map(as_cell, row))
                written += 1
    except OSError as error:
        raise HistoryError(f"Cannot write {path}: {error.strerror}. If a spreadsheet has it open, close it.") from error
    return written
