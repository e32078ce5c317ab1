"""Reading and changing a project's tables, inside a transaction that the caller holds."""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Container, Mapping

from ..boxes import Box, as_corners
from ..errors import ProjectError
from . import zones
from .actions import Actions
from .contents import Boxes, Scene, Shot, TaughtClass, check_size, clean_name, default_name, free_number
from .undo import Edit


def apply(sql: sqlite3.Connection, edit: Edit) -> None:
    naming = "INSERT INTO classes (number, name) VALUES (?, ?) ON CONFLICT (number) DO UPDATE SET name = excluded.name"
    gone = [(number,) for number, (_, name) in edit.names.items() if not name]
    sql.executemany("DELETE FROM classes WHERE number = ?", gone)
    sql.executemany("UPDATE shots SET class = NULL WHERE class = ?", gone)  # Any that were adopted since the edit.
    sql.executemany(naming, [(number, name) for number, (_, name) in edit.names.items() if name])
    sql.executemany("UPDATE shots SET class = ? WHERE id = ?", [(n, shot) for shot, (_, n) in edit.places.items()])
    marks = [(bool(background), number) for number, (_, background) in edit.backgrounds.items()]
    sql.executemany("UPDATE classes SET background = ? WHERE number = ?", marks)
    for number, (_, chosen) in edit.actions.items():
        sql.execute("DELETE FROM actions WHERE class = ?", (number,))
        if chosen:
            sql.execute("INSERT INTO actions VALUES (?, ?)", (number, chosen.to_json()))
    for _, chosen_zones in edit.zones.values():
        zones.write(sql, chosen_zones or ())
    for shot, (_, boxes) in edit.scenes.items():
        sql.execute("DELETE FROM scenes WHERE shot = ?", (shot,))
        if boxes is not None:
            sql.execute("INSERT INTO scenes VALUES (?)", (shot,))
            rows = [(shot, position, box.label, *box.corners) for position, box in enumerate(boxes)]
            sql.executemany("INSERT INTO boxes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def insert_shot(sql: sqlite3.Connection, jpeg: bytes, thumbnail: bytes, origin: str, burst: int | None) -> int:
    """It has no class yet."""
    check_size(shots=sql.execute("SELECT count(class) FROM shots").fetchone()[0] + 1)
    insert = "INSERT INTO shots (origin, burst, digest, thumbnail) VALUES (?, 0, ?, ?)"
    shot = sql.execute(insert, (origin, hashlib.sha256(jpeg).digest(), thumbnail)).lastrowid or 0
    sql.execute("UPDATE shots SET burst = ? WHERE id = ?", (burst or shot, shot))
    sql.execute("INSERT INTO pictures VALUES (?, ?)", (shot, jpeg))
    return shot


def shots_like(sql: sqlite3.Connection, digest: bytes | None) -> dict[int, int]:
    query = "SELECT id, class FROM shots WHERE class IN (SELECT number FROM classes) AND digest = ?"
    return dict(sql.execute(query, (digest,)))


def backgrounds(sql: sqlite3.Connection) -> set[int]:
    return {number for (number,) in sql.execute("SELECT number FROM classes WHERE background")}


def names(sql: sqlite3.Connection) -> dict[int, str]:
    return dict(sql.execute("SELECT number, name FROM classes ORDER BY number"))


def shots(sql: sqlite3.Connection, but: Container[int]) -> dict[int, Shot]:
    wanted = [shot for (shot,) in sql.execute("SELECT id FROM shots") if shot not in but]
    query = """SELECT id, thumbnail, burst, origin = 'adopted', digest FROM shots
        WHERE id IN (SELECT value FROM json_each(?))"""
    rows = sql.execute(query, (json.dumps(wanted),))
    return {shot: Shot(shot, small, burst, bool(adopted), digest) for shot, small, burst, adopted, digest in rows}


def contents(sql: sqlite3.Connection, shots: Mapping[int, Shot]) -> tuple[tuple[TaughtClass, ...], tuple[Scene, ...]]:
    own, adopted = defaultdict(list), defaultdict(list)
    for shot, number in sorted(places(sql).items()):
        (adopted if shots[shot].adopted else own)[number].append(shots[shot])
    boxed = tuple(Scene(shots[shot], boxes) for shot, boxes in scenes(sql).items())
    for scene in boxed:
        for number in {box.label for box in scene.boxes}:
            own[number].append(scene.shot)
    boxes, marked, chosen = Counter(box.label for each in boxed for box in each.boxes), backgrounds(sql), actions(sql)
    classes = (
        TaughtClass(n, name, tuple(own[n]), tuple(adopted[n]), n in marked, boxes[n], chosen.get(n))
        for n, name in names(sql).items()
    )
    return tuple(classes), boxed


def places(sql: sqlite3.Connection) -> dict[int, int]:
    return dict(sql.execute("SELECT id, class FROM shots WHERE class IS NOT NULL"))


def scenes(sql: sqlite3.Connection) -> dict[int, Boxes]:
    """By shot, the oldest first."""
    found = {shot: [] for (shot,) in sql.execute("SELECT shot FROM scenes ORDER BY shot")}
    query = "SELECT shot, class, x1, y1, x2, y2 FROM boxes JOIN scenes USING (shot) ORDER BY shot, position"
    for shot, number, *corners in sql.execute(query):
        found[shot].append(Box(number, as_corners(corners)))
    return {shot: tuple(boxes) for shot, boxes in found.items()}


def actions(sql: sqlite3.Connection) -> dict[int, Actions]:
    return {number: Actions.from_json(text) for number, text in sql.execute("SELECT class, settings FROM actions")}


def scene_like(sql: sqlite3.Connection, digest: bytes | None) -> int | None:
    row = sql.execute("SELECT id FROM shots JOIN scenes ON shot = id WHERE digest = ?", (digest,)).fetchone()
    return row and row[0]


def name_of(sql: sqlite3.Connection, number: int) -> str:
    if (name := names(sql).get(number)) is None:
        raise ProjectError(f"There is no class {number} any more.")
    return name


def resolve(target: int | str, names: dict[int, str]) -> tuple[int, str]:
    """The number and name of the class meant, whether or not it exists yet."""
    if isinstance(target, int):
        return target, names.get(target) or default_name(target, names.values())
    name = clean_name(target)
    return next((number for number in names if names[number] == name), None) or free_number(names), name
