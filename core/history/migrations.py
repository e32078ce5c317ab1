"""The history file's format, as the numbered steps that lead to it. Change it only by adding a step."""

import sqlite3

from ..project.migrations import format_of

APPLICATION_ID = int.from_bytes(b"fewh")

# A time is in milliseconds since 1970, and `utc_offset` is the seconds by which the local clock was ahead just then.
# `hour` is when that clock's hour began. `answer` and `boxes` are JSON. `recorded` is the label before any correction.
_FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE settings (recording INTEGER NOT NULL, days INTEGER NOT NULL, megabytes INTEGER NOT NULL);
INSERT INTO settings VALUES (0, 30, 1000);
CREATE TABLE pictures (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, jpeg BLOB NOT NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    utc_offset INTEGER NOT NULL,
    zone TEXT NOT NULL,
    label TEXT NOT NULL,
    direction TEXT NOT NULL,
    amount INTEGER NOT NULL,
    score REAL,
    answer TEXT NOT NULL,
    boxes TEXT NOT NULL,
    recorded TEXT NOT NULL,
    picture INTEGER
);
CREATE INDEX events_by_time ON events (time);
CREATE INDEX events_by_label ON events (label, time);
CREATE INDEX events_by_picture ON events (picture) WHERE picture IS NOT NULL;
CREATE TABLE totals (
    hour INTEGER, utc_offset INTEGER, zone TEXT, label TEXT, direction TEXT, count INTEGER NOT NULL,
    PRIMARY KEY (hour, utc_offset, zone, label, direction)
) WITHOUT ROWID;
CREATE TABLE states (zone TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE doubts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    zone TEXT NOT NULL,
    label TEXT NOT NULL,
    doubt REAL NOT NULL,
    answered INTEGER NOT NULL DEFAULT 0,
    picture INTEGER NOT NULL UNIQUE
);
"""

MIGRATIONS = [_FORMAT_1]


def migrate(connection: sqlite3.Connection) -> None:
    """Each step is one transaction. If another program takes it first, that serves as well."""
    while (version := format_of(connection)) < len(MIGRATIONS):
        try:
            with connection:
                connection.executescript(f"BEGIN IMMEDIATE; {MIGRATIONS[version]}; PRAGMA user_version = {version + 1}")
        except sqlite3.OperationalError:
            if format_of(connection) == version:
                raise
