"""A user's classes, shots and settings. Every change is on disk when its method returns."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from ..arrays import Picture
from ..boxes import Box
from ..errors import PictureError, ProjectError
from ..pictures.clip import Clip
from ..pictures.stills import decode_shot, encode_shot, encode_thumbnail, shot_digest
from ..pictures.zone import Zone
from . import tables, trash, zones
from .actions import Actions
from .contents import Boxes, Contents, LastEdit, Rules, Shot, check_size, clean_name, default_name
from .corrections import corrected
from .database import Database, NoProject
from .edit_words import in_words
from .settings import Settings
from .undo import Edit, UndoStack


@dataclass(eq=False)
class Burst:
    """Shots that came in together: from one held key, or one file. It takes its number from its first shot."""

    origin: Literal["key", "file", "adopted"]
    number: int | None = None


@dataclass(eq=False)
class SceneDraft:
    """A picture that boxes are being drawn on. It becomes a shot with its first box."""

    picture: Picture
    shot: int | None = None


class ProjectFile:
    """A removed shot leaves the file at once. Undo can bring it back from the trash, until the project is closed."""

    rules = Rules()

    def __init__(self, path: Path, *, write: bool = False, snapshot: bool = False, guest: bool = False) -> None:
        """Opening for writing creates a missing file, and until `close` shuts out other writers but guests.

        A reader that asks for a `snapshot` reads a temporary copy, so that later edits cannot reach it.
        """
        self.path = path
        self.writable = write
        self.database = Database(path, write=write, snapshot=snapshot, guest=guest)
        self.removals: Counter[int] = Counter()
        """How often each class number has been removed. It tells a class from a later one of the same number."""
        self._edits = UndoStack()
        self._shots: dict[int, Shot] = {}
        """As far as they have been read. Only a shot's class ever changes, and its id is never used again."""
        try:
            self.settings = self._read_settings()
            with (self.database.writing if write else self.database.reading)() as sql:
                trash.create(sql)
                if write:  # Earlier releases left removed shots in the file until it was closed.
                    trash.sweep(sql)
        except ProjectError:
            self.database.close()
            raise

    @classmethod
    def if_made(cls, path: Path) -> Self | None:
        """For reading. None where the file is missing or blank, and a writer would make a new project."""
        try:
            return cls(path)
        except NoProject:
            return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def edits(self) -> UndoStack:
        return self._edits

    def catch_up(self) -> bool:
        """Whether a guest has written to the file. Undo then starts afresh, since it would not know of those edits."""
        if changed := self.database.was_changed_by_others():
            self.settings, self._edits = self._read_settings(), UndoStack()
        return changed

    def start_afresh(self, settings: Settings, rules: Rules) -> None:
        """For another task. There must be no shots."""
        with self.database.writing() as sql:
            if rules.fixed_classes or self.rules.fixed_classes:
                sql.execute("DELETE FROM classes")
                zones.write(sql, [Zone(zone.name, zone.points) for zone in zones.read(sql)])
            sql.executemany("INSERT INTO classes (number, name) VALUES (?, ?)", rules.fixed_classes.items())
            sql.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.to_rows().items())
            trash.sweep(sql)
        self.settings, self.rules, self._edits = settings, rules, UndoStack()

    def contents(self) -> Contents:
        undo, redo = (stack[-1].title if stack else None for stack in (self._edits.done, self._edits.undone))
        with self.database.reading() as sql:
            self._shots |= tables.shots(sql, but=self._shots)
            classes, scenes = tables.contents(sql, self._shots)
            names = {entry.number: entry.name for entry in classes}
            last = next(iter(self._edits.done[-1:]), None)
            last_edit = last and LastEdit(last.serial, in_words(last, names, self.rules.noun), last.author)
            return Contents(classes, undo, redo, scenes, zones.read(sql), last_edit)

    def state(self) -> object:
        """Equal for as long as the answers would be. It is much cheaper than the contents."""
        with self.database.reading() as sql:
            shots = sql.execute("SELECT id, class, digest FROM shots WHERE class IS NOT NULL").fetchall()
            return self.settings, tables.names(sql), tables.backgrounds(sql), shots, tables.scenes(sql), zones.read(sql)

    def zones(self) -> tuple[Zone, ...]:
        with self.database.reading() as sql:
            return zones.read(sql)

    def set_zones(self, chosen: Sequence[Zone], title: str = "zones", gesture: object = None) -> None:
        """In place of those that it has. Their shots stay."""
        self._commit(lambda sql: Edit(title, zones=zones.change(sql, chosen), gesture=gesture))

    def names(self) -> dict[int, str]:
        with self.database.reading() as sql:
            return tables.names(sql)

    def number_of(self, target: int | str) -> int | None:
        """Of the class of that number or name, if there is one."""
        number, _ = tables.resolve(target, names := self.names())
        return number if number in names else None

    def shots_like(self, digest: bytes | None) -> dict[int, int]:
        """The class of each shot whose JPEG has this SHA-256."""
        with self.database.reading() as sql:
            return tables.shots_like(sql, digest)

    def scene_like(self, *digests: bytes | None) -> tuple[int, Boxes] | None:
        """The shot whose JPEG has one of these SHA-256s, and its boxes."""
        with self.database.reading() as sql:
            shot = next(filter(None, (tables.scene_like(sql, digest) for digest in digests)), None)
            return (shot, tables.scenes(sql)[shot]) if shot else None

    def picture(self, shot: int) -> Picture:
        return decode_shot(self.jpeg(shot))

    def taught(self, shot: int) -> Picture | Clip:
        """All of it, where `picture` gives only the first picture of a clip."""
        return Clip.of_data(self.jpeg(shot)).checked() if self.rules.clips else self.picture(shot)

    def jpeg(self, shot: int) -> bytes:
        with self.database.reading() as sql:
            row = sql.execute("SELECT jpeg FROM pictures WHERE shot = ?", (shot,)).fetchone()
        if not row:  # A reader may have listed it before the writer removed it.
            raise PictureError("its picture is no longer in the project")
        return row[0]

    def change_settings(self, **changes: Any) -> None:
        settings = replace(self.settings, **changes)
        with self.database.writing() as sql:
            for name, value in settings.to_rows().items():  # A guest may have changed the others.
                sql.execute(
                    f"INSERT OR {'REPLACE' if name in changes else 'IGNORE'} INTO settings VALUES (?, ?)", (name, value)
                )
        self.settings = settings

    def add_class(self, number: int) -> None:
        """An empty class, unless there is one of that number already."""

        def edit(sql: sqlite3.Connection) -> Edit:
            names = tables.names(sql)
            name = default_name(number, names.values())
            return Edit("add class", names={} if number in names else {number: (None, name)})

        self._commit(edit)

    def add_named_class(self, text: str) -> int:
        def edit(sql: sqlite3.Connection) -> Edit:
            number, name = tables.resolve(text, names := tables.names(sql))
            if number in names:
                raise ProjectError(f"There is already a class called “{name}”. Choose another name.")
            return Edit("add class", names={number: (None, name)})

        return next(iter(self._commit(edit).names))

    def add_shot(self, target: int | str, picture: Picture | Clip, burst: Burst, gesture: object = None) -> bool:
        """Add to the class of that number or name, creating it if need be.

        Returns False for a picture from a file that the class has already. Undo takes back a whole burst, or a whole
        `gesture` where several bursts share one.
        """
        if self.rules.boxes:
            raise ProjectError("This project finds objects, so it is taught with boxes, and not with whole pictures.")
        if self.rules.clips and not isinstance(picture, Clip):
            raise ProjectError("This project is taught with takes, not pictures. Record one, or add a video.")
        jpeg, thumbnail = encode_shot(picture), encode_thumbnail(picture)

        def edit(sql: sqlite3.Connection) -> Edit:
            names = tables.names(sql)
            number, name = tables.resolve(target, names)
            if burst.origin == "file" and number in tables.shots_like(sql, hashlib.sha256(jpeg).digest()).values():
                return Edit("")
            shot = tables.insert_shot(sql, jpeg, thumbnail, burst.origin, burst.number)
            return Edit(
                "capture" if burst.origin == "key" else "import",
                names={} if number in names else {number: (None, name)},
                places={shot: (None, number)},
                gesture=gesture or burst,
            )

        added = next(iter(self._commit(edit).places), None)
        burst.number = burst.number or added
        return added is not None

    def set_boxes(self, draft: SceneDraft, boxes: Sequence[Box[int | None]], gesture: object = None) -> None:
        """In place of those that the picture has. Missing classes are created, and a picture with no box is removed."""
        self._commit_scene(draft, boxes or None, "key", gesture)

    def import_scene(
        self, picture: Picture, boxes: Sequence[Box[Any]], digest: bytes | None, gesture: object, keep: bool = False
    ) -> bool:
        """It may have no boxes. A picture that is there is `corrected`. Returns whether anything changed."""
        shot, known = self.scene_like(digest, shot_digest(picture)) or (None, ())
        given = tuple(Box[Any](box.label and (self.number_of(box.label) or box.label), box.corners) for box in boxes)
        boxes = corrected(known, given, picture.shape[1::-1], keep)
        return self._commit_scene(SceneDraft(picture, shot), boxes, "file", gesture)

    def correct_shot(self, shot: int, target: int | str | None, gesture: object) -> None:
        """Move it to the class of that number or name, creating it if need be. With no target, remove it."""

        def edit(sql: sqlite3.Connection) -> Edit:
            names = tables.names(sql)
            number, name = (None, None) if target is None else tables.resolve(target, names)
            created = {} if number is None or number in names else {number: (None, name)}
            return Edit("import", created, {shot: (tables.places(sql)[shot], number)}, gesture=gesture)

        self._commit(edit)

    def adopt(self, name: str, picture: Picture) -> None:
        """Add a shot that self-training chose. Undo is for the user's own edits, so it passes over this."""
        jpeg, thumbnail = encode_shot(picture), encode_thumbnail(picture)
        with self.database.writing() as sql:
            shot = tables.insert_shot(sql, jpeg, thumbnail, "adopted", None)
            placing = "UPDATE shots SET class = (SELECT number FROM classes WHERE name = ?) WHERE id = ?"
            sql.execute(placing, (name, shot))
            trash.sweep(sql)

    def remove_adopted(self) -> None:
        self._place("remove adopted shots", self.contents().adopted_ids, None)

    def mark_background(self, target: int | str, background: bool) -> None:
        """Of the class of that number or name."""

        def edit(sql: sqlite3.Connection) -> Edit:
            number, _ = tables.resolve(target, tables.names(sql))
            tables.name_of(sql, number)
            same = background == (number in tables.backgrounds(sql))
            return Edit("background", backgrounds={} if same else {number: (not background, background)})

        self._commit(edit)

    def set_actions(self, number: int, actions: Actions) -> None:
        def edit(sql: sqlite3.Connection) -> Edit:
            tables.name_of(sql, number)
            old, new = tables.actions(sql).get(number), actions if actions.summary else None
            return Edit("actions", actions={} if old == new else {number: (old, new)})

        self._commit(edit)

    def add_media(self, data: bytes) -> str:
        """A sound or a picture, by the name that this returns. It is in the file while an action uses it."""
        with self.database.writing() as sql:
            trash.add_media(sql, digest := hashlib.sha256(data).hexdigest(), data)
        return digest

    def media(self, digest: str) -> bytes | None:
        with self.database.reading() as sql:
            return trash.media(sql, digest)

    def rename_class(self, number: int, text: str) -> None:
        name = clean_name(text)

        def edit(sql: sqlite3.Connection) -> Edit:
            old = tables.name_of(sql, number)
            if name != old and name in tables.names(sql).values():
                raise ProjectError(f"There is already a class called “{name}”. Choose another name.")
            return Edit("rename", names={} if name == old else {number: (old, name)})

        self._commit(edit)

    def remove_class(self, number: int) -> None:
        def edit(sql: sqlite3.Connection) -> Edit:
            places = {shot: (number, None) for shot, place in tables.places(sql).items() if place == number}
            names, backgrounds = (
                {number: (tables.name_of(sql, number), None)},
                {number: (number in tables.backgrounds(sql), None)},
            )
            scenes = {
                shot: (boxes, tuple(box for box in boxes if box.label != number) or None)
                for shot, boxes in tables.scenes(sql).items()
                if any(box.label == number for box in boxes)
            }
            actions = {number: (tables.actions(sql).get(number), None)}
            freed = zones.change(sql, [zone.without_class(number) for zone in zones.read(sql)])
            return Edit("remove class", names, places, backgrounds, scenes, actions, freed)

        self._commit(edit)

    def move_shots(self, shots: Collection[int], number: int) -> None:
        self._place("move shots", shots, number)

    def remove_shots(self, shots: Collection[int]) -> None:
        self._place("remove shots", shots, None)

    def clear_shots(self) -> None:
        """Remove every shot and keep the classes."""
        self._place("clear all shots", self.contents().shot_ids, None)

    def undo(self) -> None:
        if self._edits.done:
            self._write(lambda sql: self._edits.done[-1].inverse())
            self._edits.undone.append(self._edits.done.pop())

    def redo(self) -> None:
        if self._edits.undone:
            self._write(lambda sql: self._edits.undone[-1])
            self._edits.done.append(self._edits.undone.pop())

    def _place(self, title: str, shots: Collection[int], number: int | None) -> None:
        def edit(sql: sqlite3.Connection) -> Edit:
            if number is not None:
                tables.name_of(sql, number)
            now, scenes = tables.places(sql), tables.scenes(sql)
            if self.rules.boxes:
                if number is not None:
                    raise ProjectError("To move a box to another class, open its picture with a double click.")
                return Edit(title, scenes={shot: (scenes[shot], None) for shot in shots if shot in scenes})
            return Edit(title, places={shot: (now[shot], number) for shot in shots if now.get(shot, number) != number})

        self._commit(edit)

    def _commit_scene(self, draft: SceneDraft, boxes: Sequence[Box[Any]] | None, origin: str, gesture: object) -> bool:
        if not self.rules.boxes:
            raise ProjectError(f"The task of this project is {self.settings.task}, so it takes no boxes.")

        def edit(sql: sqlite3.Connection) -> Edit:
            scenes, names, numbers = tables.scenes(sql), tables.names(sql), dict[object, int | None]({None: None})
            old_names, before = set(names), scenes.get(draft.shot or 0)
            for label in dict.fromkeys(box.label for box in boxes or () if box.label is not None):
                number, name = tables.resolve(label, names)
                numbers[label], names[number] = number, name
            after = None if boxes is None else tuple(Box(numbers[box.label], box.corners) for box in boxes)
            if after == before:
                return Edit("")
            check_size(scenes=len(scenes) + (before is None))
            picture = draft.picture
            shot = draft.shot or tables.insert_shot(sql, encode_shot(picture), encode_thumbnail(picture), origin, None)
            created = {number: (None, names[number]) for number in names.keys() - old_names}
            return Edit(
                "import" if origin == "file" else "box", created, scenes={shot: (before, after)}, gesture=gesture
            )

        done = self._commit(edit)
        draft.shot = next(iter(done.scenes), draft.shot)
        return not done.empty

    def _commit(self, make: Callable[[sqlite3.Connection], Edit]) -> Edit:
        if not (edit := self._write(make)).empty:
            self._edits.record(edit)
        return edit

    def _write(self, make: Callable[[sqlite3.Connection], Edit]) -> Edit:
        with self.database.writing() as sql:
            edit = make(sql)
            if self.rules.fixed_classes and (edit.names or edit.backgrounds):
                fixed = ", and ".join(f"{number} is {name}" for number, name in self.rules.fixed_classes.items())
                raise ProjectError(f"This project has fixed classes: {fixed}.")
            if not self.rules.backgrounds and any(marked for _, marked in edit.backgrounds.values()):
                raise ProjectError(
                    f"This project has no background class.{' Mark a box “not this”.' * self.rules.boxes}"
                )
            trash.restore(sql, [*edit.places, *edit.scenes])
            tables.apply(sql, edit)
            trash.sweep(sql)
            if edit.names:
                check_size(classes=len(tables.names(sql)))
        self.removals.update(number for number, (_, name) in edit.names.items() if not name)
        return edit

    def _read_settings(self) -> Settings:
        with self.database.reading() as sql:
            rows = dict(sql.execute("SELECT name, value FROM settings"))
        try:
            return Settings.from_rows(rows)
        except ValueError as error:
            raise ProjectError(f"{self.path} is damaged: {error}. Restore it from a copy.") from error
