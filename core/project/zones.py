"""The table of zones, and the rules for a project's list of them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..errors import ProjectError, UsageError
from ..pictures.region import Region
from ..pictures.zone import MAX_ZONES, Zone, as_points
from .contents import Rules, clean_name
from .undo import Changes


def checked(zones: Iterable[Zone]) -> tuple[Zone, ...]:
    """With their names cleaned as those of classes are."""
    cleaned = tuple(replace(zone, name=_clean(zone.name)) for zone in zones)
    if len(cleaned) > MAX_ZONES:
        raise UsageError(f"That makes {len(cleaned):,} zones, and a project's limit is {MAX_ZONES}.")
    if twice := [name for name, count in Counter(zone.name for zone in cleaned).items() if count > 1]:
        raise UsageError(f"Two zones are called “{twice[0]}”. Give each a name of its own.")
    return cleaned


def region_to_teach(zones: Sequence[Zone], rules: Rules, region: Region) -> Region:
    """The part of a file's picture that becomes a shot. With one zone, it is that zone."""
    return zones[0].region if len(zones) == 1 and not rules.boxes else region


def read(sql: sqlite3.Connection) -> tuple[Zone, ...]:
    rows = sql.execute("SELECT name, points, classes, expected FROM zones ORDER BY position")
    try:
        return tuple(
            Zone(name, as_points(json.loads(points)), frozenset(json.loads(classes)), expected)
            for name, points, classes, expected in rows
        )
    except (ValueError, TypeError, UsageError) as error:
        raise ProjectError("The project's zones are damaged. Restore it from a copy.") from error


def change(sql: sqlite3.Connection, zones: Sequence[Zone]) -> Changes[tuple[Zone, ...]]:
    """For an edit that puts these in place of the stored ones."""
    before, after = read(sql), checked(zones)
    named = {number for zone in after for number in (*zone.classes, zone.expected) if number is not None}
    if gone := named - {number for (number,) in sql.execute("SELECT number FROM classes")}:
        raise ProjectError(f"There is no class {min(gone)} any more.")
    return {} if before == after else {0: (before, after)}


def write(sql: sqlite3.Connection, zones: Sequence[Zone]) -> None:
    rows = [
        (position, zone.name, json.dumps(zone.points), json.dumps(sorted(zone.classes)), zone.expected)
        for position, zone in enumerate(zones)
    ]
    sql.execute("DELETE FROM zones")
    sql.executemany("INSERT INTO zones VALUES (?, ?, ?, ?, ?)", rows)


def _clean(name: str) -> str:
    try:
        return clean_name(name)
    except ProjectError as error:
        raise UsageError(str(error).replace("class", "zone")) from error
