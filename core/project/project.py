"""A user's classes, shots and settings. Every change is on disk when its method returns."""

import contextlib
import hashlib
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from ..arrays import Picture
from ..errors import PictureError, ProjectError
from ..pictures.stills import decode_shot, encode_shot, encode_thumbnail
from .contents import Contents, Shot, TaughtClass, check_size, clean_name, default_name, free_number
from .database import Database
from .history import Edit, History
from .settings import Settings


@dataclass(eq=False)
class Burst:
    """Shots that came in together: from one held key, or one file. It takes its number from its first shot."""

    origin: Literal["key", "file", "adopted"]
    number: int | None = None


class Project:
    """A removed shot only loses its class, so that undo can bring it back. Closing the project erases it."""

    task = "classify"
    """Format 1 has no other."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        """Opening for writing creates a missing file, and shuts out other writers until `close`."""
        self.path = path
        self.writable = write
        self.database = Database(path, write=write)
        self.removals: Counter[int] = Counter()
        """How often each class number has been removed. It tells a class from a later one of the same number."""
        self._history = History()
        self._shots: dict[int, Shot] = {}
        """As far as they have been read. Only a shot's class ever changes, and its id is never used again."""
        try:
            self.settings = self._read_settings()
            self._erase_removed_shots()
        except ProjectError:
            self.database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.suppress(ProjectError):  # The next opening tries again.
            self._erase_removed_shots()
        self.database.close()

    def contents(self) -> Contents:
        shots = defaultdict(list)
        with self.database.reading() as sql:
            names, backgrounds = _names(sql), _backgrounds(sql)
            query = "SELECT id, thumbnail, burst, origin = 'adopted' FROM shots WHERE id > ? ORDER BY id"
            for shot, thumbnail, burst, adopted in sql.execute(query, (next(reversed(self._shots), -1),)):
                self._shots[shot] = Shot(shot, thumbnail, burst, bool(adopted))
            for shot, number in sorted(_places(sql).items()):
                shots[number, self._shots[shot].adopted].append(self._shots[shot])
        undo, redo = (stack[-1].title if stack else None for stack in (self._history.done, self._history.undone))
        classes = (
            TaughtClass(number, name, tuple(shots[number, False]), tuple(shots[number, True]), number in backgrounds)
            for number, name in names.items()
        )
        return Contents(tuple(classes), undo, redo)

    def state(self) -> object:
        """Equal for as long as the answers would be. It is much cheaper than the contents."""
        with self.database.reading() as sql:
            shots = sql.execute("SELECT id, class, digest FROM shots WHERE class IS NOT NULL").fetchall()
            return self.settings, _names(sql), _backgrounds(sql), shots

    def number_of(self, target: int | str) -> int | None:
        """Of the class of that number or name, if there is one."""
        with self.database.reading() as sql:
            names = _names(sql)
        return number if (number := _resolve(target, names)[0]) in names else None

    def holds(self, target: int | str, digest: bytes | None) -> bool:
        """Whether that class has a shot whose JPEG has this SHA-256."""
        with self.database.reading() as sql:
            return _holds(sql, _resolve(target, _names(sql))[0], digest)

    def picture(self, shot: int) -> Picture:
        return decode_shot(self.jpeg(shot))

    def jpeg(self, shot: int) -> bytes:
        with self.database.reading() as sql:
            row = sql.execute("SELECT jpeg FROM pictures WHERE shot = ?", (shot,)).fetchone()
        if not row:  # A reader may have listed it before the writer removed and erased it.
            raise PictureError("its picture is no longer in the project")
        return row[0]

    def change_settings(self, **changes: Any) -> None:
        settings = replace(self.settings, **changes)
        with self.database.writing() as sql:
            sql.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.to_rows().items())
        self.settings = settings

    def add_class(self, number: int) -> None:
        """An empty class, unless there is one of that number already."""

        def edit(sql: sqlite3.Connection) -> Edit:
            names = _names(sql)
            name = default_name(number, names.values())
            return Edit("add class", names={} if number in names else {number: (None, name)})

        self._commit(edit)

    def add_shot(self, target: int | str, picture: Picture, burst: Burst, gesture: object = None) -> bool:
        """Add to the class of that number or name, creating it if need be.

        Returns False for a picture from a file that the class has already. Undo takes back a whole burst, or a whole
        `gesture` where several bursts share one.
        """
        jpeg, thumbnail = encode_shot(picture), encode_thumbnail(picture)

        def edit(sql: sqlite3.Connection) -> Edit:
            names = _names(sql)
            number, name = _resolve(target, names)
            if burst.origin == "file" and _holds(sql, number, hashlib.sha256(jpeg).digest()):
                return Edit("")
            shot = _insert_shot(sql, jpeg, thumbnail, burst)
            return Edit(
                "capture" if burst.origin == "key" else "import",
                names={} if number in names else {number: (None, name)},
                places={shot: (None, number)},
                gesture=gesture or burst,
            )

        added = next(iter(self._commit(edit).places), None)
        burst.number = burst.number or added
        return added is not None

    def adopt(self, name: str, picture: Picture) -> None:
        """Add a shot that self-training chose. Undo is for the user's own edits, so it passes over this."""
        jpeg, thumbnail = encode_shot(picture), encode_thumbnail(picture)
        with self.database.writing() as sql:
            shot = _insert_shot(sql, jpeg, thumbnail, Burst("adopted"))
            placing = "UPDATE shots SET class = (SELECT number FROM classes WHERE name = ?) WHERE id = ?"
            sql.execute(placing, (name, shot))

    def remove_adopted(self) -> None:
        self._place("remove adopted shots", self.contents().adopted_ids, None)

    def mark_background(self, target: int | str, background: bool) -> None:
        """Of the class of that number or name."""

        def edit(sql: sqlite3.Connection) -> Edit:
            number, _ = _resolve(target, _names(sql))
            _name_of(sql, number)
            same = background == (number in _backgrounds(sql))
            return Edit("background", backgrounds={} if same else {number: (not background, background)})

        self._commit(edit)

    def rename_class(self, number: int, text: str) -> None:
        name = clean_name(text)

        def edit(sql: sqlite3.Connection) -> Edit:
            old = _name_of(sql, number)
            if name != old and name in _names(sql).values():
                raise ProjectError(f"There is already a class called “{name}”. Choose another name.")
            return Edit("rename", names={} if name == old else {number: (old, name)})

        self._commit(edit)

    def remove_class(self, number: int) -> None:
        def edit(sql: sqlite3.Connection) -> Edit:
            places = {shot: (number, None) for shot, place in _places(sql).items() if place == number}
            names, backgrounds = {number: (_name_of(sql, number), None)}, {number: (number in _backgrounds(sql), None)}
            return Edit("remove class", names, places, backgrounds)

        self._commit(edit)

    def move_shots(self, shots: Collection[int], number: int) -> None:
        self._place("move shots", shots, number)

    def remove_shots(self, shots: Collection[int]) -> None:
        self._place("remove shots", shots, None)

    def clear_shots(self) -> None:
        """Remove every shot and keep the classes."""
        self._place("clear all shots", self.contents().shot_ids, None)

    def undo(self) -> None:
        if self._history.done:
            self._write(lambda sql: self._history.done[-1].inverse())
            self._history.undone.append(self._history.done.pop())

    def redo(self) -> None:
        if self._history.undone:
            self._write(lambda sql: self._history.undone[-1])
            self._history.done.append(self._history.undone.pop())

    def _place(self, title: str, shots: Collection[int], number: int | None) -> None:
        def edit(sql: sqlite3.Connection) -> Edit:
            if number is not None:
                _name_of(sql, number)
            now = _places(sql)
            return Edit(title, places={shot: (now[shot], number) for shot in shots if now.get(shot, number) != number})

        self._commit(edit)

    def _commit(self, make: Callable[[sqlite3.Connection], Edit]) -> Edit:
        if not (edit := self._write(make)).empty:
            self._history.record(edit)
        return edit

    def _write(self, make: Callable[[sqlite3.Connection], Edit]) -> Edit:
        with self.database.writing() as sql:
            edit = make(sql)
            _apply(sql, edit)
            if edit.names:
                check_size(classes=len(_names(sql)))
        self.removals.update(number for number, (_, name) in edit.names.items() if not name)
        return edit

    def _read_settings(self) -> Settings:
        with self.database.reading() as sql:
            rows = dict(sql.execute("SELECT name, value FROM settings"))
        try:
            return Settings.from_rows(rows)
        except ValueError as error:
            raise ProjectError(f"{self.path} is damaged: {error}. Restore it from a copy.") from error

    def _erase_removed_shots(self) -> None:
        if self.writable:
            with self.database.writing() as sql:
                sql.execute("DELETE FROM shots WHERE class IS NULL")


def _apply(sql: sqlite3.Connection, edit: Edit) -> None:
    naming = "INSERT INTO classes (number, name) VALUES (?, ?) ON CONFLICT (number) DO UPDATE SET name = excluded.name"
    gone = [(number,) for number, (_, name) in edit.names.items() if not name]
    sql.executemany("DELETE FROM classes WHERE number = ?", gone)
    sql.executemany("UPDATE shots SET class = NULL WHERE class = ?", gone)  # Any that were adopted since the edit.
    sql.executemany(naming, [(number, name) for number, (_, name) in edit.names.items() if name])
    sql.executemany("UPDATE shots SET class = ? WHERE id = ?", [(n, shot) for shot, (_, n) in edit.places.items()])
    marks = [(bool(background), number) for number, (_, background) in edit.backgrounds.items()]
    sql.executemany("UPDATE classes SET background = ? WHERE number = ?", marks)


def _insert_shot(sql: sqlite3.Connection, jpeg: bytes, thumbnail: bytes, burst: Burst) -> int:
    """It has no class yet."""
    check_size(shots=sql.execute("SELECT count(class) FROM shots").fetchone()[0] + 1)
    insert = "INSERT INTO shots (origin, burst, digest, thumbnail) VALUES (?, 0, ?, ?)"
    shot = sql.execute(insert, (burst.origin, hashlib.sha256(jpeg).digest(), thumbnail)).lastrowid or 0
    sql.execute("UPDATE shots SET burst = ? WHERE id = ?", (burst.number or shot, shot))
    sql.execute("INSERT INTO pictures VALUES (?, ?)", (shot, jpeg))
    return shot


def _holds(sql: sqlite3.Connection, number: int, digest: bytes | None) -> bool:
    return bool(sql.execute("SELECT 1 FROM shots WHERE class = ? AND digest = ?", (number, digest)).fetchone())


def _backgrounds(sql: sqlite3.Connection) -> set[int]:
    return {number for (number,) in sql.execute("SELECT number FROM classes WHERE background")}


def _names(sql: sqlite3.Connection) -> dict[int, str]:
    return dict(sql.execute("SELECT number, name FROM classes ORDER BY number"))


def _places(sql: sqlite3.Connection) -> dict[int, int]:
    return dict(sql.execute("SELECT id, class FROM shots WHERE class IS NOT NULL"))


def _name_of(sql: sqlite3.Connection, number: int) -> str:
    if (name := _names(sql).get(number)) is None:
        raise ProjectError(f"There is no class {number} any more.")
    return name


def _resolve(target: int | str, names: dict[int, str]) -> tuple[int, str]:
    """The number and name of the class meant, whether or not it exists yet."""
    if isinstance(target, int):
        return target, names.get(target) or default_name(target, names.values())
    name = clean_name(target)
    return next((number for number in names if names[number] == name), None) or free_number(names), name
