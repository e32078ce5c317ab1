"""Dropped files on their way into the project. Runs on the keeper."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....core.errors import InputNote, PictureError
from ....core.pictures.lessons import Lesson, lessons_of_class, lessons_of_class_folders, names_its_classes
from ....core.progress import Progress
from ....core.project.contents import free_number
from ....core.project.importing import Import
from ....core.project.project import Project
from ....core.text import counted, from_file_name
from ..events import Notice, Publish, Working

STEP_SECONDS = 0.15
MAX_NOTES = 3


class Importer:
    def __init__(self, project: Project, publish: Publish) -> None:
        self._project, self._publish = project, publish
        self._waiting: deque[Iterator[Progress]] = deque()

    def add(self, paths: Sequence[Path], number: int | None) -> None:
        """Into that class. Without a number, folders and archives name their classes, and loose files start one."""
        self._waiting.append(self._steps(paths, number))

    def cancel(self) -> None:
        """What has been added stays, and one undo removes it."""
        self._waiting.clear()
        self._publish(Working("import", None))

    def step(self) -> bool:
        """Add pictures for a moment. Returns False when there were none to add."""
        if not self._waiting:
            return False
        steps, until = self._waiting.popleft(), time.monotonic() + STEP_SECONDS
        progress = None
        try:
            progress = next((progress for progress in steps if time.monotonic() > until), None)
        finally:
            self._publish(Working("import", progress))
        if progress:
            self._waiting.appendleft(steps)
        return True

    def _steps(self, paths: Sequence[Path], number: int | None) -> Iterator[Progress]:
        skipped: list[PictureError] = []
        work = Import()
        yield from work.steps(self._project, self._lessons(paths, number, skipped), skipped.append)
        notes = [str(each) for each in skipped if isinstance(each, InputNote)]
        errors = [each for each in skipped if not isinstance(each, InputNote)]
        more = [f"Skipped {counted(len(errors) - 1, 'other file')} too."] if len(errors) > 1 else []
        text = " ".join([*map(str, errors[:1]), *more, work.summary, *notes[:MAX_NOTES]])
        self._publish(Notice(text, error=bool(errors), passing=not skipped))

    def _lessons(self, paths: Sequence[Path], number: int | None, skipped: list[PictureError]) -> list[Lesson]:
        if number is not None:
            return lessons_of_class(number, paths, skipped.append)
        taken = [entry.number for entry in self._project.contents().classes]
        loose = [path for path in paths if not (path.is_dir() or names_its_classes(path))]
        lessons = lessons_of_class(free_number(taken), loose, skipped.append)
        for path in (path for path in paths if path not in loose):
            if names_its_classes(path):
                lessons += lessons_of_class_folders(path, skipped.append)
            else:
                lessons += lessons_of_class(from_file_name(path.name), [path], skipped.append)
        return lessons
