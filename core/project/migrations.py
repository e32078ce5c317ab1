"""The project file's format, as the numbered steps that lead to it.

Step n turns a file of format n − 1 into format n, and a new file is one of format 0. Files in users' hands were made by
the released steps, so change the format only by adding a step. A step may change any table.
"""

import re
import sqlite3

APPLICATION_ID = int.from_bytes(b"fewc")

_FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES ('crop_layout', '2'), ('threshold_rule', '2');
CREATE TABLE classes (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, background INTEGER NOT NULL DEFAULT 0);
CREATE TABLE shots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class INTEGER REFERENCES classes DEFERRABLE INITIALLY DEFERRED,
    origin TEXT NOT NULL,
    burst INTEGER NOT NULL,
    digest BLOB NOT NULL,
    thumbnail BLOB NOT NULL
);
CREATE INDEX shots_of_class ON shots (class, digest);
CREATE TABLE pictures (shot INTEGER PRIMARY KEY REFERENCES shots ON DELETE CASCADE, jpeg BLOB NOT NULL);
CREATE TABLE features (
    shot INTEGER NOT NULL REFERENCES shots ON DELETE CASCADE,
    backbone TEXT NOT NULL,
    crops INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (shot, backbone)
);
"""

# A scene is a shot of a project that detects. It has no class itself. A box with no class is marked "not this".
_FORMAT_2 = """
CREATE TABLE scenes (shot INTEGER PRIMARY KEY REFERENCES shots ON DELETE CASCADE);
CREATE TABLE boxes (
    shot INTEGER NOT NULL REFERENCES scenes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    class INTEGER REFERENCES classes DEFERRABLE INITIALLY DEFERRED,
    x1 REAL NOT NULL, y1 REAL NOT NULL, x2 REAL NOT NULL, y2 REAL NOT NULL,
    PRIMARY KEY (shot, position)
);
CREATE TABLE actions (class INTEGER PRIMARY KEY REFERENCES classes ON DELETE CASCADE, settings TEXT NOT NULL);
CREATE TABLE media (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
"""

# `points` and `classes` are JSON lists: of x and y pairs, as shares of the frame, and of class numbers.
_FORMAT_3 = """
CREATE TABLE zones (
    position INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    points TEXT NOT NULL,
    classes TEXT NOT NULL,
    expected INTEGER
);
"""

MIGRATIONS = [_FORMAT_1, _FORMAT_2, _FORMAT_3]


def format_of(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def latest_format() -> int:
    return len(MIGRATIONS)


def migrate(connection: sqlite3.Connection) -> None:
    """Each step is one transaction, so a failure or a crash leaves a whole file of the format before it."""
    connection.execute("PRAGMA foreign_keys = OFF")  # Or a step that rebuilds a table would empty those that name it.
    for version in range(format_of(connection), latest_format()):
        with connection:
            connection.executescript(f"BEGIN IMMEDIATE; {MIGRATIONS[version]}; PRAGMA user_version = {version + 1};")
    connection.execute("PRAGMA foreign_keys = ON")


def add_missing_tables(connection: sqlite3.Connection) -> bool:
    """For a reader. Where the steps left only add empty tables, temporary ones do as well as a migrated copy.

    Returns whether they do.
    """
    steps = "".join(MIGRATIONS[format_of(connection) :])
    if enough := bool(re.fullmatch(r"(\s*CREATE TABLE \w+ \([^;]*\);)*\s*", steps)):
        connection.executescript(steps.replace("CREATE TABLE", "CREATE TEMPORARY TABLE"))
    return enough
