"""Dropped files on their way into the project. Runs on the project worker."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path

from ....core.backbones.catalogue import BODY
from ....core.data.annotations.data_set import implies_detection
from ....core.data.examples import Example, examples_of_class, examples_of_class_folders, has_poses, names_its_classes
from ....core.errors import Cancelled, InputNote, PictureError
from ....core.pictures.folders import Skip, is_archive
from ....core.progress import Progress
from ....core.project.importing import Import
from ....core.text import counted, from_file_name
from ....core.workflow.fitting import shapes_to_teach
from ....core.workflow.project import Project
from ...notices import Notice, user_error
from ..events import Publish, Working

STEP_SECONDS = 0.15
MAX_NOTES = 3


class Importer:
    def __init__(self, project: Project, on_change: Callable[[], None], publish: Publish) -> None:
        self._project, self._on_change, self._publish = project, on_change, publish
        self._queue: deque[tuple[Import, Iterator[Progress], Future[int]]] = deque()

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def add(self, paths: Sequence[Path], number: int | None) -> Future[int]:
        work, done = Import(self._project), Future[int]()
        if not self._queue:
            self._publish(Working("import", Progress("Adding pictures")))
        self._queue.append((work, self._steps(work, paths, number), done))
        return done

    def cancel(self) -> None:
        """What has been added stays, and one undo removes it."""
        if self._queue:
            text = f"The import was stopped. {self._queue[0][0].summary}"
            while self._queue:
                self._queue.popleft()[2].set_exception(Cancelled(text))
            self._publish(Notice(text, transient=True))
            self._publish(Working("import", None))

    def step(self) -> bool:
        """Add pictures for a moment. Returns False when there were none to add."""
        if not self._queue:
            return False
        (work, steps, done), until = self._queue[0], time.monotonic() + STEP_SECONDS
        progress = failure = None
        try:
            progress = next((progress for progress in steps if time.monotonic() > until), None)
        except Exception as error:
            failure = user_error(error)
        try:
            self._on_change()  # Even an import that has failed may have changed the project.
        finally:
            if not progress:
                self._queue.popleft()
            self._publish(Working("import", progress or (Progress("Adding pictures") if self._queue else None)))
            if failure:
                done.set_exception(failure)
            elif not progress:
                done.set_result(work.added + work.corrected)
        return True

    def _steps(self, work: Import, paths: Sequence[Path], number: int | None) -> Iterator[Progress]:
        skipped: list[PictureError] = []
        if (task := self._project.task).rules.boxes:
            examples = task.examples(None, paths, skipped.append)
        elif number is None and self._project.zones() and any(map(implies_detection, paths)):
            _, examples = shapes_to_teach(paths, skipped.append)
        elif fixed := task.rules.fixed_classes:
            loose = [path for path in paths if number or not (path.is_dir() or is_archive(path))]
            examples = task.examples(number or min(fixed), loose, skipped.append)
            examples += task.examples(None, [path for path in paths if path not in loose], skipped.append)
        else:
            examples = _examples(work, paths, number, skipped.append)
        yield from work.steps(examples, skipped.append)
        notes = list(dict.fromkeys(str(each) for each in skipped if isinstance(each, InputNote)))
        errors = [each for each in skipped if not isinstance(each, InputNote)]
        if has_poses(examples) and self._project.settings.model != BODY:
            notes.insert(0, "These are body poses, so choose Model > Body.")
        more = [f"Skipped {counted(len(errors) - 1, 'other file')} too."] if len(errors) > 1 else []
        undo = ["Edit > Undo takes that back."] * bool(work.corrected)
        text = " ".join([*map(str, errors[:1]), *more, work.summary, *undo, *notes[:MAX_NOTES]])
        self._publish(Notice(text, error=bool(errors), transient=not (skipped or notes or undo)))


def _examples(work: Import, paths: Sequence[Path], number: int | None, skip: Skip) -> list[Example]:
    if number is not None:
        return examples_of_class(number, paths, skip)
    loose = [path for path in paths if not (path.is_dir() or names_its_classes(path))]
    examples = examples_of_class(work.free_number(), loose, skip)
    for path in (path for path in paths if path not in loose):
        if names_its_classes(path):
            examples += examples_of_class_folders(path, skip)
        else:
            examples += examples_of_class(from_file_name(path.name), [path], skip)
    return examples
