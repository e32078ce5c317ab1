"""Sorting folders on a thread of its own, so that the user can go on meanwhile."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from ....core.errors import Cancelled, PictureError, ProjectError
from ....core.progress import Progress
from ....core.sorting.sort import Sorted, check_project, pictures_in, sort_pictures
from ...notices import Notice
from ..events import Publish, Working
from ..jobs.insights import ProjectState
from ..worker import resolve

MAX_NOTES = 3


class Sorter:
    """A sort waits until every shot counts, so that it has the labels that were given just before."""

    def __init__(self, state: Callable[[], ProjectState], publish: Publish) -> None:
        self._state, self._publish = state, publish
        self._thread, self._cancelled = ThreadPoolExecutor(1, "sorter"), threading.Event()
        self._waiting: tuple[Sequence[Path], Path] | None = None
        self._done: Future[Sorted] | None = None

    def add(self, folders: Sequence[Path], into: Path) -> Future[Sorted]:
        if self._done and not self._done.done():
            raise ProjectError("A folder is being sorted already. Wait until it has finished, or cancel it.")
        check_project((state := self._state()).task, state.contents)
        self._waiting, self._done, self._cancelled = (folders, into), Future(), threading.Event()
        self._publish(Working("sort", Progress("Preparing to sort")))
        return self._done

    def step(self) -> bool:
        if not (self._waiting and self._done):
            return False
        (folders, into), self._waiting, state = self._waiting, None, self._state()
        self._thread.submit(resolve, self._done, lambda: self._run(folders, into, state))
        return True

    def cancel(self) -> None:
        """What has been copied stays, and the next sort goes on from there."""
        self._cancelled.set()
        self.step()

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _run(self, folders: Sequence[Path], into: Path, state: ProjectState) -> Sorted:
        def report(progress: Progress) -> None:
            if self._cancelled.is_set():
                raise Cancelled("The sort was stopped.")
            self._publish(Working("sort", progress))

        skipped: list[PictureError] = []
        try:
            report(Progress("Finding the pictures"))
            if state.fitted is None:
                raise ProjectError("No model is loaded, so nothing can be sorted.")
            paths = pictures_in(folders, into, skipped.append)
            return sort_pictures(
                paths, into, state.task, state.fitted, state.contents, state.region, report, skipped.append
            )
        finally:
            self._publish(Working("sort", None))
            if skipped:
                more = [f"There were {len(skipped) - MAX_NOTES} more such messages."] * (len(skipped) > MAX_NOTES)
                self._publish(Notice(" ".join([*map(str, skipped[:MAX_NOTES]), *more])))
